import { normalise, scanTerms, sieveFor, type TermVisitor } from "../../base/text/analyser.ts";
import { holds, sequenceOf } from "../../base/text/condition.ts";
import { shortNounsIn } from "../../base/text/nouns.ts";
import type { Query } from "../../base/text/query.ts";
import { labelsOf } from "../../memory/keyword-index/build.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { StoredPassage } from "../../memory/memories/passages.ts";
import { averageLength, saturation } from "./first-stage.ts";
import type { Match } from "./hit.ts";
import { genreOf, sessionTraits } from "./sessions.ts";
import { asksForError, hasFailed } from "./steps.ts";
import { coverage, type Vocabulary } from "./vocabulary.ts";
import { documentTuning, NO_FEATURES, TUNING } from "./weights.ts";

/**
 * How sure a passage's translations must be together to make it a result. A keyword's needs more than one character
 * can give. A question has many words, of which the dictionary misses some, and `weak` speaks for the rest.
 */
const SURE_TRANSLATION = { keywords: 0.82, question: 0.42 };

/** Measures the features that need a passage's text, with the whole query, common terms included. */
export class TextReader {
  readonly #query: Query;
  readonly #vocabulary: Vocabulary;
  readonly #table: PassageTable;
  readonly #sieve: Uint8Array;
  readonly #characters: number;
  #shortNouns: Set<string> | undefined;

  constructor(query: Query, vocabulary: Vocabulary, table: PassageTable) {
    this.#query = query;
    this.#vocabulary = vocabulary;
    this.#table = table;
    this.#sieve = sieveFor(vocabulary.terms);
    this.#characters = query.terms.filter((term) => term.isContent && term.kind === "character").length;
  }

  #sharesShortNoun(text: string): boolean {
    this.#shortNouns ??= new Set(shortNounsIn(this.#query.text));
    const asked = this.#shortNouns;
    return asked.size > 0 && shortNounsIn(text).some((noun) => asked.has(noun));
  }

  #scan(text: string): { counts: number[]; sentence: number; adjacency: number } {
    const { terms, places } = this.#vocabulary;
    const counts = new Array<number>(terms.length).fill(0);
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
    const value = (index: number): number => (terms[index]!.weight || terms[index]!.also) * terms[index]!.rarity;
    let adjacency = 0;
    for (const index of adjacent) adjacency += Math.min(value(index), value(index - 1));
    return { counts, sentence: best, adjacency };
  }

  /**
   * Undefined when the passage fails the query's condition. It is evidence if it shares a word with the query, or most
   * of its characters, and not just a stray one.
   */
  read(passage: StoredPassage): (Match & { isEvidence: boolean }) | undefined {
    const { condition, phrases } = this.#query;
    const { terms, places, concepts, units } = this.#vocabulary;
    const table = this.#table;
    const labels = labelsOf(passage);
    let known: string | undefined;
    const sequence = (): string => (known ??= `${sequenceOf(passage.text)}${sequenceOf(labels)}`);
    if (condition && !holds(condition, sequence())) return undefined;

    const { counts, sentence, adjacency } = this.#scan(`${passage.text}\n${labels}`);
    const genre = genreOf(table, passage.num);
    const isMessage = table.group[passage.num] !== 0;
    const tuning = isMessage ? TUNING.message : documentTuning(this.#query);
    const length = passage.text.length / averageLength(table, isMessage);
    const features = { ...NO_FEATURES };
    features.sentence = tuning.sentence * sentence;
    features.adjacency = adjacency;
    let isEvidence = condition !== undefined;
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
      let [best, surest] = [0, 0];
      for (const { terms: parts, value, likelihood } of meanings) {
        let [found, least] = [0, Number.POSITIVE_INFINITY];
        for (const index of parts)
          if (counts[index]! > 0) [found, least] = [found + 1, Math.min(least, counts[index]!)];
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
    const held = { counts, concepts: translated };
    isEvidence ||= characters * 2 > this.#characters || this.#sharesShortNoun(passage.text);
    const isAbsent = (term: string): boolean => counts[places.get(Number(term)) ?? -1] === 0;
    if (phrases.some((phrase) => !phrase.trim().split(" ").some(isAbsent) && sequence().includes(phrase)))
      features.phrase = 1;
    if (genre === "session") {
      Object.assign(features, sessionTraits(passage, table));
      features.coverage = Math.max(...units.map((wording) => coverage(wording, held)));
    }
    if (genre === "step") features.failure = Number(asksForError(this.#query) && hasFailed(passage));
    return { genre, features, held, isEvidence };
  }
}
