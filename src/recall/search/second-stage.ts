import { normalise, scanTerms, sieveFor, type TermVisitor } from "../../base/text/analyser.ts";
import { holds, sequenceOf } from "../../base/text/condition.ts";
import { shortNounsIn } from "../../base/text/nouns.ts";
import type { Query } from "../../base/text/query.ts";
import { labelsOf } from "../../memory/keyword-index/build.ts";
import { mayHaveFailed } from "../../memory/keyword-index/style.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { StoredPassage } from "../../memory/memories/passages.ts";
import { hasFailed } from "../../memory/memories/steps.ts";
import { noFeatures } from "./features.ts";
import { averageLength, saturation } from "./first-stage.ts";
import type { Match } from "./hit.ts";
import { genreOf, withSessionTraits } from "./sessions.ts";
import { asksForError } from "./steps.ts";
import { coverage, type Vocabulary } from "./vocabulary.ts";
import { documentTuning, TUNING } from "./weights.ts";

/**
 * How sure a passage's translations must be together to make it a result. A keyword's needs more than one character
 * can give. A question has many words, of which the dictionary misses some, and `weak` speaks for the rest.
 */
const SURE_TRANSLATION = { keywords: 0.82, question: 0.42 };

interface Scan {
  counts: Int32Array;
  sentence: number;
  adjacency: number;
}

/** Measures the features that need a passage's text, with the whole query, common terms included. */
export class TextReader {
  readonly #query: Query;
  readonly #vocabulary: Vocabulary;
  readonly #table: PassageTable;
  readonly #sieve: Uint8Array;
  readonly #characters: number;
  readonly #asksForError: boolean;
  #shortNouns: Set<string> | undefined;

  constructor(query: Query, vocabulary: Vocabulary, table: PassageTable) {
    this.#query = query;
    this.#vocabulary = vocabulary;
    this.#table = table;
    this.#asksForError = table.steps > 0 && asksForError(query);
    this.#sieve = sieveFor(vocabulary.terms);
    this.#characters = query.terms.filter((term) => term.isContent && term.kind === "character").length;
  }

  #sharesShortNoun(text: string): boolean {
    this.#shortNouns ??= new Set(shortNounsIn(this.#query.text));
    const asked = this.#shortNouns;
    return asked.size > 0 && shortNounsIn(text).some((noun) => asked.has(noun));
  }

  /** What it is worth that a word stands right after the one before it in the query. */
  #valueOfPair(index: number): number {
    const [first, second] = [this.#vocabulary.terms[index - 1]!, this.#vocabulary.terms[index]!];
    return Math.min((first.weight || first.also) * first.rarity, (second.weight || second.also) * second.rarity);
  }

  #scan(text: string): Scan {
    const { terms, places } = this.#vocabulary;
    const counts = new Int32Array(terms.length);
    const seenIn = new Array<number>(terms.length).fill(-1);
    const adjacent = new Set<number>();
    let current = 0;
    let sum = 0;
    let best = 0;
    let lastWord = -2;
    let lastEnd = 0;
    const visit: TermVisitor = (term, kind, start, end, sentence) => {
      const index = places.get(term);
      if (index === undefined) return;
      counts[index]! += 1;
      if (sentence !== current) sum = 0;
      if (seenIn[index] !== sentence) sum += terms[index]!.overall * terms[index]!.rarity;
      current = seenIn[index] = sentence;
      if (sum > best) best = sum;
      if (kind !== "word") return;
      if (index === lastWord + 1 && start - lastEnd === 1) adjacent.add(index);
      lastWord = index;
      lastEnd = end;
    };
    scanTerms(normalise(text), visit, this.#sieve);
    let adjacency = 0;
    for (const index of adjacent) adjacency += this.#valueOfPair(index);
    return { counts, sentence: best, adjacency };
  }

  #measure(num: number, { counts, sentence, adjacency }: Scan): Match {
    const { terms, concepts, units } = this.#vocabulary;
    const table = this.#table;
    const genre = genreOf(table, num);
    const isMessage = table.group[num] !== 0;
    const tuning = isMessage ? TUNING.message : documentTuning(this.#query);
    const length = table.length[num]! / averageLength(table, isMessage);
    const features = noFeatures();
    features.sentence = tuning.sentence * sentence;
    features.adjacency = adjacency;
    let isEvidence = this.#query.condition !== undefined;
    let characters = 0;
    for (let index = 0; index < terms.length; index++) {
      if (counts[index] === 0) continue;
      const { weight, also, rarity, kind, isContent } = terms[index]!;
      const value = rarity * saturation(counts[index]!, length, tuning);
      features.terms += weight * value;
      features.also += also * value;
      if (isContent && kind === "character") characters += weight > 0 ? 1 : 0;
      else if (isContent) isEvidence = true;
    }
    const translated = concepts.map(({ own, meanings }) => {
      if (own.every((index) => counts[index]! > 0)) return 1;
      let best = 0;
      let surest = 0;
      for (const { terms: parts, value, likelihood } of meanings) {
        let found = 0;
        let least = Number.POSITIVE_INFINITY;
        for (const index of parts) {
          if (counts[index] === 0) continue;
          found += 1;
          least = Math.min(least, counts[index]!);
        }
        if (found === 0) continue;
        const share = (found / parts.length) ** 2;
        best = Math.max(best, value * share * saturation(least, length, tuning));
        surest = Math.max(surest, likelihood * share);
      }
      features.translated += best;
      return surest;
    });
    const sureness = translated.reduce((sum, surest) => sum + surest, 0);
    isEvidence ||= sureness >= SURE_TRANSLATION[this.#query.isProse ? "question" : "keywords"];
    isEvidence ||= characters * 2 > this.#characters;
    const held = { counts, concepts: translated };
    if (genre === "session") {
      withSessionTraits(features, table, num);
      for (const wording of units) features.coverage = Math.max(features.coverage, coverage(wording, held));
    }
    return { genre, features, held, isEvidence };
  }

  /** The best that a passage with these counts could be: all its terms in one sentence, in the query's order. */
  atBest(num: number, counts: Int32Array): Match {
    const { terms } = this.#vocabulary;
    let [sentence, adjacency] = [0, 0];
    for (let index = 0; index < terms.length; index++) {
      if (counts[index] === 0) continue;
      const { overall, rarity, kind } = terms[index]!;
      sentence += overall * rarity;
      if (kind === "word" && index > 0 && counts[index - 1] !== 0) adjacency += this.#valueOfPair(index);
    }
    const match = this.#measure(num, { counts, sentence, adjacency });
    match.features.phrase = Number(this.#query.phrases.length > 0);
    if (match.genre === "step")
      match.features.failure = Number(this.#asksForError && mayHaveFailed(this.#table.style[num]!));
    return match;
  }

  /** Undefined when the passage fails the query's condition. */
  read(passage: StoredPassage): Match | undefined {
    const { condition, phrases } = this.#query;
    const labels = labelsOf(passage);
    let known: string | undefined;
    const sequence = (): string => (known ??= `${sequenceOf(passage.text)}${sequenceOf(labels)}`);
    if (condition && !holds(condition, sequence())) return undefined;

    const match = this.#measure(passage.num, this.#scan(`${passage.text}\n${labels}`));
    const { features, genre, held } = match;
    match.isEvidence ||= this.#sharesShortNoun(passage.text);
    const isAbsent = (term: string): boolean => held.counts[this.#vocabulary.places.get(Number(term)) ?? -1] === 0;
    if (phrases.some((phrase) => !phrase.trim().split(" ").some(isAbsent) && sequence().includes(phrase)))
      features.phrase = 1;
    if (genre === "step") features.failure = Number(this.#asksForError && hasFailed(passage.memory));
    return match;
  }
}
