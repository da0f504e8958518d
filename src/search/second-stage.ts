import { labelsOf } from "../keyword-index/build.ts";
import type { StoredPassage } from "../memories/passages.ts";
import { normalise, scanTerms, sieveFor, type TermVisitor } from "../text/analyser.ts";
import { holds, sequenceOf } from "../text/condition.ts";
import { shortNounsIn } from "../text/nouns.ts";
import type { Query } from "../text/query.ts";
import { type ScoredTerm, saturation } from "./first-stage.ts";
import { documentTuning, WEIGHTS } from "./weights.ts";

export interface TextScore {
  terms: number;
  sentence: number;
  adjacency: number;
  phraseBoost: number;
  /** It shares a word with the query, or most of its characters, and not just a stray one. */
  isEvidence: boolean;
}

/** Scores passages on their text with the whole query, common terms included. */
export class TextScorer {
  readonly #query: Query;
  readonly #terms: ScoredTerm[];
  readonly #averageLength: number;
  readonly #indexes: Map<number, number>;
  readonly #sieve: Uint8Array;
  readonly #characters: number;
  #shortNouns: Set<string> | undefined;

  constructor(query: Query, terms: ScoredTerm[], averageLength: number) {
    this.#query = query;
    this.#terms = terms;
    this.#averageLength = averageLength;
    this.#indexes = new Map(terms.map(({ term }, index) => [term, index]));
    this.#sieve = sieveFor(terms);
    this.#characters = terms.filter((term) => term.isContent && term.kind === "character").length;
  }

  #sharesShortNoun(text: string): boolean {
    this.#shortNouns ??= new Set(shortNounsIn(this.#query.text));
    const asked = this.#shortNouns;
    return asked.size > 0 && shortNounsIn(text).some((noun) => asked.has(noun));
  }

  /** Undefined when the passage fails the query's condition. */
  score(passage: StoredPassage): TextScore | undefined {
    const { condition, phrases } = this.#query;
    const labels = labelsOf(passage);
    let known: string | undefined;
    const sequence = (): string => (known ??= `${sequenceOf(passage.text)}${sequenceOf(labels)}`);
    if (condition && !holds(condition, sequence())) return undefined;

    const terms = this.#terms;
    const counts = terms.map(() => 0);
    const seenIn = terms.map(() => -1);
    const adjacent = terms.map(() => false);
    let current = 0;
    let sum = 0;
    let best = 0;
    let lastWord = -2;
    let lastEnd = 0;
    const visit: TermVisitor = (term, kind, start, end, sentence) => {
      const index = this.#indexes.get(term);
      if (index === undefined) return;
      counts[index]! += 1;
      if (sentence !== current) sum = 0;
      if (seenIn[index] !== sentence) sum += terms[index]!.value;
      current = seenIn[index] = sentence;
      if (sum > best) best = sum;
      if (kind !== "word") return;
      if (index === lastWord + 1 && start - lastEnd === 1) adjacent[index] = true;
      lastWord = index;
      lastEnd = end;
    };
    scanTerms(normalise(`${passage.text}\n${labels}`), visit, this.#sieve);

    const score = { terms: 0, sentence: 0, adjacency: 0, phraseBoost: 1, isEvidence: condition !== undefined };
    const length = passage.text.length / this.#averageLength;
    const tuning = passage.memory.conversation === null ? documentTuning(this.#query) : WEIGHTS.message;
    let characters = 0;
    for (let index = 0; index < terms.length; index++) {
      if (counts[index] === 0) continue;
      const { value, kind, isContent } = terms[index]!;
      score.terms += value * saturation(counts[index]!, length, tuning);
      if (adjacent[index]) score.adjacency += WEIGHTS.adjacency * Math.min(value, terms[index - 1]!.value);
      if (isContent && kind === "character") characters += 1;
      else if (isContent) score.isEvidence = true;
    }
    score.isEvidence ||= characters * 2 > this.#characters || this.#sharesShortNoun(passage.text);
    score.sentence = tuning.sentence * best;
    const isAbsent = (term: string): boolean => counts[this.#indexes.get(Number(term)) ?? -1] === 0;
    if (phrases.some((phrase) => !phrase.trim().split(" ").some(isAbsent) && sequence().includes(phrase)))
      score.phraseBoost = WEIGHTS.phrase;
    return score;
  }
}
