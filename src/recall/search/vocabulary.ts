import { normalise, scanTerms, type TermKind, termsOf } from "../../base/text/analyser.ts";
import type { Query, QueryTerm } from "../../base/text/query.ts";
import { regionalTerms } from "../../base/text/regional.ts";
import type { Translation } from "../../base/text/translation.ts";
import type { PostingList, Searcher } from "../../memory/keyword-index/reader.ts";
import { TUNING } from "./weights.ts";

export interface ScoredTerm extends QueryTerm {
  list: PostingList;
  rarity: number;
  /** Its weight in the other wordings together, as `weight` is that in the query. */
  also: number;
  /** Its weight in the first stage, from every source. */
  overall: number;
}

/** A word that was translated. A passage scores for its best meaning alone, and only if it lacks the word itself. */
export interface Concept {
  own: number[];
  meanings: { terms: number[]; value: number; likelihood: number }[];
  isAlso: boolean;
}

/** A word, or a character of a script without spaces: the pieces of which a passage covers some share. */
export interface Unit {
  start: number;
  end: number;
  value: number;
  /** The terms that show it in a passage: the word, or the pairs that the character is part of. */
  terms: number[];
  isName?: boolean;
  /** It shows only in all of them together. */
  needsAll?: boolean;
  /** A character alone, which shows less. */
  character: number | undefined;
  concepts: number[];
  /** The terms of each name that another region has for its word. */
  regional?: number[][];
}

/** All that a search looks for. Concepts and units name terms and concepts by their place here. */
export interface Vocabulary {
  terms: ScoredTerm[];
  places: Map<number, number>;
  concepts: Concept[];
  /** Of the query, and then of each other wording. */
  units: Unit[][];
}

export function rarity(frequency: number, total: number): number {
  return Math.log(1 + (Math.max(0, total - frequency) + 0.5) / (frequency + 0.5));
}

/** Of terms in order of worth, those whose postings fit the budget, and always the first. */
export function affordable<Term extends { list: PostingList }>(terms: Term[], budget: number): Term[] {
  let spent = 0;
  return terms.filter(({ list }, index) => {
    if (index > 0 && spent + list.frequency > budget) return false;
    spent += list.frequency;
    return true;
  });
}

const ENGLISH_SIGNS = termsOf("the to is and");
const CJK_SIGNS = termsOf("的 是 了 の");
/** A store with less of a language than this has only stray quotations in it. */
const LEAST_SHARE = 0.03;
/** So few notes may all lack the commonest words. */
const FEW_PASSAGES = 200;
/** One character is part of many words, and so is a poor sign of a meaning. */
const LONE_MEANING = 0.8;
const HAN_OR_KANA = /[\u30a1-\u30f4\u4e00-\u9fff]/;
const KATAKANA_WORD = /[\u30a1-\u30f6ー]{2,}/g;
const HIRAGANA = /[\u3041-\u309f]/;

/** For each wording, its words in the other languages that the store holds. The dictionary is read only then. */
async function translate(searcher: Searcher, wordings: Query[], isEager: boolean): Promise<Translation[][]> {
  const { passages } = searcher.table;
  const holds = async (signs: number[], wanted: RegExp): Promise<boolean> => {
    if (!wordings.some(({ text }) => wanted.test(text))) return false;
    const most = Math.max(...(await searcher.lookUp(signs)).map(({ frequency }) => frequency));
    return isEager ? most > 0 || passages < FEW_PASSAGES : most > 0 && most >= passages * LEAST_SHARE;
  };
  const english = await holds(ENGLISH_SIGNS, HAN_OR_KANA);
  const cjk = await holds(CJK_SIGNS, /^[^\u3041-\u30f4\u4e00-\u9fff]*$/);
  if (!english && !cjk) return [];
  const { fromEnglish, intoEnglish } = await import("../../base/text/translation.ts");
  return wordings.map(({ text, condition, isLong }) => {
    if (condition || isLong) return [];
    // The English in a Chinese question is names and code, which stay as they are.
    if (HAN_OR_KANA.test(text)) return english ? intoEnglish(text) : [];
    return cjk ? fromEnglish(text) : [];
  });
}

interface Occurrence {
  place: number;
  kind: TermKind;
  start: number;
  end: number;
}

function occurrencesIn({ text, terms }: Query, places: Map<number, number>): Occurrence[] {
  const content = new Set(terms.flatMap(({ term, isContent }) => (isContent ? term : [])));
  const found: Occurrence[] = [];
  scanTerms(normalise(text.slice(0, TUNING.coveredCharacters)), (term, kind, start, end) => {
    if (content.has(term)) found.push({ place: places.get(term)!, kind, start, end });
  });
  return found;
}

/** Katakana spells sounds, so a pair of them says nothing until the whole word is there. */
function katakanaUnits(text: string, occurrences: Occurrence[], terms: ScoredTerm[]): Unit[] {
  return [...text.matchAll(KATAKANA_WORD)].flatMap(({ 0: word, index: start }) => {
    const end = start + word.length;
    const pairs = occurrences
      .filter((one) => one.kind === "pair" && one.start >= start && one.end <= end)
      .map(({ place }) => place);
    const value = 2 * Math.max(0, ...pairs.map((place) => terms[place]!.rarity));
    return pairs.length > 0
      ? { start, end, value, terms: pairs, needsAll: true, character: undefined, concepts: [] }
      : [];
  });
}

/** A capital tells a name, unless it opens the question. In Chinese or Japanese, any Latin word is one. */
function isName(word: string, opens: boolean, isCjk: boolean): boolean {
  return isCjk ? /[a-z]/i.test(word) : /[A-Z]/.test(opens ? word.slice(1) : word);
}

function unitsOf(query: Query, occurrences: Occurrence[], terms: ScoredTerm[]): Unit[] {
  const text = normalise(query.text.slice(0, TUNING.coveredCharacters));
  const spelt = katakanaUnits(text, occurrences, terms);
  const units = [...spelt];
  const isCjk = HAN_OR_KANA.test(text);
  for (const [at, { place, kind, start, end }] of occurrences.entries()) {
    // Hiragana is mostly grammar.
    if (kind === "pair" || kind === "whole" || HIRAGANA.test(text[start]!)) continue;
    if (spelt.some((word) => word.start <= start && start < word.end)) continue;
    const value = terms[place]!.rarity * (kind === "word" ? 2 : 1);
    const pairs = [occurrences[at - 1], occurrences[at + 1]].flatMap((near) =>
      near?.kind === "pair" && near.start <= start && near.end >= end ? near.place : [],
    );
    const isAlone = kind === "word" || pairs.length === 0;
    units.push({
      start,
      end,
      value,
      terms: isAlone ? [place] : pairs,
      isName: kind === "word" && isName(text.slice(start, end), start === 0, isCjk),
      character: isAlone ? undefined : place,
      concepts: [],
    });
  }
  return spelt.length > 0 ? units.sort((a, b) => a.start - b.start) : units;
}

/** 软件 covers 軟體 as well as the word itself does. */
function addRegional(query: Query, units: Unit[], places: Map<number, number>): void {
  for (const { start, end, others } of regionalTerms(normalise(query.text.slice(0, TUNING.coveredCharacters)))) {
    const names = others.map((other) => termsOfMeaning(other).telling.map((term) => places.get(term) ?? -1));
    for (const unit of units) if (unit.start >= start && unit.end <= end) unit.regional = names;
  }
}

/** The terms that stand for a meaning: English words, or the pairs of a Chinese word, or its only character. */
function termsOfMeaning(text: string): { all: { term: number; kind: TermKind }[]; telling: number[] } {
  const all: { term: number; kind: TermKind }[] = [];
  scanTerms(text, (term, kind) => all.push({ term, kind }));
  return { all, telling: all.flatMap(({ term, kind }) => (kind !== "character" || all.length === 1 ? term : [])) };
}

/**
 * With `isEager`, it translates into any language of which the store holds a trace. A store with fewer passages than
 * `smallest` is taken to have that many, since in a few notes every word that occurs at all seems common.
 */
export async function vocabularyOf(
  searcher: Searcher,
  wordings: Query[],
  isEager: boolean,
  smallest = 0,
): Promise<Vocabulary> {
  const passages = Math.max(searcher.table.passages, smallest);
  const translations = (await translate(searcher, wordings, isEager)).map((words) =>
    words.map((word) => ({
      ...word,
      meanings: word.meanings.map((meaning) => ({ ...meaning, ...termsOfMeaning(meaning.text) })),
    })),
  );
  const places = new Map<number, number>();
  const wanted: Omit<ScoredTerm, "list" | "rarity">[] = [];
  const entry = (term: number, kind: TermKind): (typeof wanted)[number] => {
    if (!places.has(term))
      places.set(term, wanted.push({ term, kind, weight: 0, also: 0, overall: 0, isContent: false }) - 1);
    return wanted[places.get(term)!]!;
  };
  const share = (index: number): number => (index === 0 ? 1 : Math.min(1, 2 / (wordings.length - 1)));
  for (const [index, wording] of wordings.entries()) {
    for (const { term, kind, weight, isContent } of wording.terms) {
      const found = entry(term, kind);
      found[index === 0 ? "weight" : "also"] += weight * share(index);
      found.overall += weight * share(index);
      found.isContent ||= isContent;
    }
  }
  for (const { meanings } of translations.flat())
    for (const { all } of meanings) for (const { term, kind } of all) entry(term, kind);
  const lists = await searcher.lookUp(wanted.map(({ term }) => term));
  const terms = wanted.map(
    (term, at): ScoredTerm => Object.assign(term, { list: lists[at]!, rarity: rarity(lists[at]!.frequency, passages) }),
  );

  const concepts: Concept[] = [];
  const units = wordings.map((wording, index) => {
    const occurrences = occurrencesIn(wording, places);
    const own = unitsOf(wording, occurrences, terms);
    addRegional(wording, own, places);
    for (const { start, end, weight, meanings } of translations[index] ?? []) {
      const present = meanings
        .map(({ telling, likelihood }) => ({ terms: telling.map((term) => places.get(term)!), likelihood }))
        .map((meaning) => ({
          ...meaning,
          frequency: Math.min(...meaning.terms.map((at) => terms[at]!.list.frequency)),
        }))
        .filter(({ frequency }) => frequency > 0);
      const isInside = (piece: { start: number; end: number }): boolean => piece.start >= start && piece.end <= end;
      const inside = occurrences.filter(
        (piece) => isInside(piece) && (piece.kind !== "character" || end - start === 1),
      );
      if (present.length === 0 || inside.length === 0) continue;
      // A rare meaning is most likely a wrong one, so it is taken to be as common as the likelier meanings.
      const valued = present.map(({ terms: held, likelihood }) => {
        const isLone = terms[held[0]!]!.kind === "character";
        const frequency = present.reduce(
          (sum, other) => sum + other.frequency * Math.min(1, other.likelihood / likelihood) ** 2,
          0,
        );
        const trust = weight * (isLone ? LONE_MEANING : 1) * Math.sqrt(likelihood / present[0]!.likelihood);
        const value = TUNING.translation * trust * share(index) * rarity(frequency, passages);
        for (const at of held)
          terms[at]!.overall += value / terms[at]!.rarity / held.length / Math.sqrt(present.length) ** 0.5;
        return { terms: held, value, likelihood: trust };
      });
      for (const unit of own.filter(isInside)) unit.concepts.push(concepts.length);
      concepts.push({ own: inside.map(({ place }) => place), meanings: valued, isAlso: index > 0 });
    }
    return own;
  });
  return { terms, places, concepts, units };
}

/** A passage that holds a character of a word, but not the word, covers this much of it. */
const LONE_CHARACTER = 0.3;

/** What a passage holds: how often each term, and from 0 to 1 how surely each concept. */
export interface Held {
  counts: ArrayLike<number>;
  concepts: ArrayLike<number>;
}

export function coverOf({ terms, needsAll, character, concepts, regional }: Unit, held: Held): number {
  if (regional?.some((name) => name.every((term) => held.counts[term]! > 0))) return 1;
  if (terms[needsAll ? "every" : "some"]((term) => held.counts[term]! > 0)) return 1;
  let cover = character !== undefined && held.counts[character]! > 0 ? LONE_CHARACTER : 0;
  for (const concept of concepts) cover = Math.max(cover, held.concepts[concept]!);
  return cover;
}

/** The share of a wording that these passages hold between them, rare words counting most. */
export function coverage(units: Unit[], ...passages: Held[]): number {
  let covered = 0;
  let all = 0;
  for (const unit of units) {
    let cover = 0;
    for (const held of passages) cover = Math.max(cover, coverOf(unit, held));
    covered += cover * unit.value;
    all += unit.value;
  }
  return all === 0 ? 0 : covered / all;
}
