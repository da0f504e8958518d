import type { StoredPassage } from "../store/passages.ts";
import { normalise, scanTerms } from "../text/analyser.ts";
import { holds, sequenceOf } from "../text/condition.ts";
import type { Query } from "../text/query.ts";
import { type ScoredTerm, saturation } from "./first-stage.ts";
import { labelsOf } from "./keywords/build.ts";
import { WEIGHTS } from "./weights.ts";

export interface TextScore {
  terms: number;
  sentence: number;
  adjacency: number;
  phraseBoost: number;
  /** It shares a word with the query, or most of its characters, and not just a stray one. */
  isEvidence: boolean;
}

const SIEVE = 4096;

/** Scores passages on their text with the whole query, common terms included. */
export class TextScorer {
  readonly #query: Query;
  readonly #terms: ScoredTerm[];
  readonly #averageLength: number;
  readonly #indexes: Map<number, number>;
  /** Rules out most of a passage's terms without a Map look-up. */
  readonly #sieve = new Uint8Array(SIEVE);
  readonly #characters: number;

  constructor(query: Query, terms: ScoredTerm[], averageLength: number) {
    this.#query = query;
    this.#terms = terms;
    this.#averageLength = averageLength;
    this.#indexes = new Map(terms.map(({ term }, index) => [term, index]));
    for (const { term } of terms) this.#sieve[term % SIEVE] = 1;
    this.#characters = terms.filter((term) => term.isContent && term.kind === "character").length;
  }

  /** Undefined when the passage fails the query's condition. */
  score(passage: StoredPassage): TextScore | undefined {
    const { condition, phrases } = this.#query;
    const labels = labelsOf(passage);
    const sequence = condition || phrases.length > 0 ? `${sequenceOf(passage.text)}${sequenceOf(labels)}` : "";
    if (condition && !holds(condition, sequence)) return undefined;

    const terms = this.#terms;
    const counts = new Int32Array(terms.length);
    const seenIn = new Int32Array(terms.length).fill(-1);
    const adjacent = new Set<number>();
    let [current, sum, best, lastWord, lastEnd] = [0, 0, 0, -2, 0];
    scanTerms(normalise(`${passage.text}\n${labels}`), (term, kind, start, end, sentence) => {
      const index = this.#sieve[term % SIEVE] ? this.#indexes.get(term) : undefined;
      if (index === undefined) return;
      counts[index]! += 1;
      if (sentence !== current) [current, sum] = [sentence, 0];
      if (seenIn[index] !== sentence) sum += terms[index]!.value;
      seenIn[index] = sentence;
      best = Math.max(best, sum);
      if (kind !== "word") return;
      if (index === lastWord + 1 && start - lastEnd === 1) adjacent.add(index);
      [lastWord, lastEnd] = [index, end];
    });

    const score = { terms: 0, sentence: 0, adjacency: 0, phraseBoost: 1, isEvidence: condition !== undefined };
    let characters = 0;
    for (const [index, { value, kind, isContent }] of terms.entries()) {
      if (counts[index] === 0) continue;
      score.terms +=
        value * saturation(counts[index]!, passage.text.length / this.#averageLength, WEIGHTS.k1, WEIGHTS.b);
      if (adjacent.has(index)) score.adjacency += WEIGHTS.adjacency * Math.min(value, terms[index - 1]!.value);
      if (isContent && kind === "character") characters += 1;
      else if (isContent) score.isEvidence = true;
    }
    score.isEvidence ||= characters * 2 > this.#characters;
    // A query of several sentences cannot be held by one, and would reward whichever shares its commonest part.
    score.sentence = (WEIGHTS.sentence * best) / this.#query.sentences;
    if (phrases.some((phrase) => sequence.includes(phrase))) score.phraseBoost = WEIGHTS.phrase;
    return score;
  }
}
