import { normalise } from "../../base/text/analyser.ts";
import type { Query } from "../../base/text/query.ts";
import { evidenceOf } from "./features.ts";
import type { Hit } from "./hit.ts";
import { coverage, coverOf, type Held, rarity, type Unit, type Vocabulary } from "./vocabulary.ts";
import { ANSWER_WEIGHTS, WEIGHTS } from "./weights.ts";

/** What tells a question that the store answers from one that it does not. */
export const SIGNALS = [
  "base", // always 1
  "best", // the share of the query that one of the leading passages holds
  "rarest", // the share that they hold of its rarest words
  "unknown", // how much of it the store has never seen, in rare words
  "lead", // `best`, as far as the best score stands above the last of the leading
  "strength", // how much a leading passage holds, in rare words
  "sentence", // the share that one sentence holds
  "support", // the best passage's evidence, surroundings included, for each word asked
  "agreement", // the share of the leading passages that are from the best one's conversation
  "translated", // the part of `best` that came through the dictionary, which misses many words
  "foreign", // in a session: `unknown`, where the best passage is in another script and so could hold little of it anyway
  "nameless", // in a session: 1 if none of the leading passages holds a name that the query gives
] as const;
export type Signals = Record<(typeof SIGNALS)[number], number>;

const LEADING = 5;
/** Whatever else is true, a passage with this much of the query is no weak match. */
const PLAINLY_COVERED = 0.9;
/** No passage holds much of a pasted text, so it is enough that one holds as much as a rare word of it. */
const STRENGTH_FOR_LONG = Math.log(2);
const MOST_NAMED = 8;
const CJK = /[\u3041-\u30f6\u4e00-\u9fff\uac00-\ud7af]/;

export interface Confidence {
  /** Of the query, and then of each other wording. */
  signals: Signals[];
  isWeak: boolean;
  /** With a weak match: the query's words that none of the leading passages holds. */
  unmatched: string[];
}

/** The logarithm of the odds that the store answers, counted from where a match is called weak. */
export function oddsOf(signals: Signals, weights: Signals): number {
  return SIGNALS.reduce((sum, name) => sum + weights[name] * signals[name], 0);
}

function namesOf(query: Query, units: Unit[], leading: Held[]): string[] {
  const text = normalise(query.text);
  const spans: [number, number][] = [];
  for (const { start, end } of units.filter((unit) => leading.every((held) => coverOf(unit, held) < 0.5))) {
    const last = spans.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else spans.push([start, end]);
  }
  const words = [...new Set(spans.map(([start, end]) => text.slice(start, end)))];
  return (words.some(({ length }) => length > 1) ? words.filter(({ length }) => length > 1) : words)
    .slice(0, MOST_NAMED)
    .map((word) => word.slice(0, 40).toWellFormed());
}

export function confidenceOf(
  query: Query,
  { terms, concepts, units }: Vocabulary,
  hits: Hit[],
  passages: number,
): Confidence {
  const matches = hits.slice(0, LEADING).map(({ match }) => match!);
  const leading = matches.map(({ held }) => held);
  const store = {
    counts: terms.map(({ list }) => list.frequency),
    concepts: concepts.map(({ meanings }) => meanings[0]!.likelihood),
  };
  const rareWord = 2 * rarity(0, passages);
  const asked = terms.reduce((sum, term) => sum + (term.weight + term.also) * term.rarity, 0);
  const [first] = matches;
  const conversation = hits[0]?.passage.memory.conversation;
  const agreement = conversation
    ? hits.slice(1, LEADING).filter(({ passage }) => passage.memory.conversation === conversation).length / LEADING
    : 0;
  const { terms: own = 0, also = 0, translated: foreign = 0 } = first?.features ?? {};
  const translated = foreign / (own + also + foreign || 1);
  const isSession = first?.genre === "session";
  const isForeign =
    isSession && !CJK.test(query.text) && hits.slice(0, LEADING).every(({ passage }) => CJK.test(passage.text));
  const lead = 1 - (hits[LEADING - 1]?.score ?? 0) / (hits[0]?.score || 1);
  const signals = units.map((wording): Signals => {
    const size = wording.reduce((sum, { value }) => sum + value, 0) / rareWord;
    const best = Math.max(0, ...leading.map((held) => coverage(wording, held)));
    const known = coverage(wording, store);
    const unknown = Math.min(2, (1 - known) * size);
    return {
      base: 1,
      best,
      rarest: coverage(wording.toSorted((a, b) => b.value - a.value).slice(0, 2), ...leading),
      unknown,
      lead: best * lead,
      strength: Math.log(1 + best * size),
      sentence: Math.min(1, Math.max(0, ...matches.map(({ features }) => features.sentence)) / asked),
      support: first ? Math.log(1 + evidenceOf(first.features, WEIGHTS[first.genre]) / asked) : 0,
      agreement,
      translated: best * translated,
      foreign: isForeign ? unknown : 0,
      nameless: Number(
        isSession && wording.some((unit) => unit.isName && leading.every((held) => coverOf(unit, held) < 0.5)),
      ),
    };
  });
  const weights = ANSWER_WEIGHTS[first?.genre ?? "document"];
  // A quoted phrase or an operator asks for words, and a passage that has them is what was asked for.
  const isSure = query.condition !== undefined || units[0]!.length === 0 || signals[0]!.best >= PLAINLY_COVERED;
  const isPasted = query.isLong || query.talk !== undefined;
  const odds = signals.map((wording) => (isPasted ? wording.strength - STRENGTH_FOR_LONG : oddsOf(wording, weights)));
  const isWeak = !first || (!isSure && Math.max(odds[0]!, odds.reduce((sum, value) => sum + value) / odds.length) < 0);
  return { signals, isWeak, unmatched: isWeak ? namesOf(query, units[0]!, leading) : [] };
}
