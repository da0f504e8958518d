import type { Query } from "../../base/text/query.ts";
import { type Features, type Genre, noFeatures } from "./features.ts";
import type { Signals } from "./weak.ts";

/** How features are measured, and how far a search looks. One setting for all languages. */
export const TUNING = {
  /** BM25's saturation and length penalty. A long message is no worse for its length: the short ones are greetings. */
  document: { k1: 1, b: 0.3, sentence: 1 },
  message: { k1: 0.9, b: 0.3, sentence: 1 },
  conversation: { k1: 1.5, b: 0.6 },
  exchange: { k1: 1.2, b: 0.75 },
  /** A query of many sentences meets a passage by chance in proportion to its length, so length must count in full. */
  documentForLongQuery: { k1: 1.3, b: 0.9, sentence: 0.1 },
  /** An answer often shares no word with the question, but follows a message that does. */
  previousMessage: 0.35,
  nextMessage: 0.25,
  secondMessage: 0.1,
  /** The weight of a translated word, where a word of the query's own has 1.5. */
  translation: 1.5,
  /** These multiply the score. */
  speaker: 1.4,
  asker: 1.8,
  period: 2.5,
  /** People tell of an event in the days after it. */
  afterPeriod: 1.6,
  currentProject: 1.2,
  /** Beside prose, each step counts this much of what the one before it did. */
  furtherStep: 0.93,
  /** Steps count this much more for a question about a command or an error. */
  askedStep: 2.2,
  /** No more steps than this stand in a row while there is prose to show. */
  stepsInARow: 2,
  /** Postings that the first stage reads, rarest terms first. The rest of the query counts in the second. */
  postings: 3_000,
  /** Sessions are about few things, so the words that matter are common in them. */
  sessionPostings: 30_000,
  /** Passages rescored on their text, beyond the number asked for. */
  spare: 4,
  /** Or, where the token budget is spent sooner, this many tokens beyond it. */
  spareTokens: 650,
  /** Only the second stage tells an answer from code, so it is given this many where the best come from sessions. */
  sessionPool: 100,
  /** And this many more where they are steps, so that the repeats of a command are counted. */
  repeatedSteps: 30,
  /** Whatever the budget, a candidate with this share of the best one's first-stage score may overtake it. */
  rival: 0.8,
  /** Another version of the best hit has at least this share of its first-stage score, preferences aside. */
  version: 0.4,
  /** Coverage is measured on this much of a query. */
  coveredCharacters: 2_000,
};

export type Tuning = typeof TUNING.document;

export function documentTuning({ isLong }: Query): Tuning {
  return isLong ? TUNING.documentForLongQuery : TUNING.document;
}

const WORDS = {
  ...noFeatures(),
  terms: 1,
  also: 0.8,
  translated: 0.95,
  adjacency: 0.2,
  phrase: 0.26,
  speaker: 1,
  period: 1,
  project: 1,
};
const CHAT = { ...WORDS, sentence: 0.1, nearby: 1, conversation: 1 };

/** Those of sessions come from `npm run bench -- fit`. */
export const WEIGHTS: Record<Genre, Features> = {
  document: { ...WORDS, sentence: 0.5 },
  step: { ...WORDS, sentence: 0.5, nearby: 0.4, conversation: 0.4, failure: 0.4 },
  chat: CHAT,
  session: {
    terms: 1,
    also: 0.9,
    translated: 1.17,
    sentence: 0.21,
    adjacency: 0.33,
    nearby: 0.88,
    conversation: 0.7,
    exchange: 0.16,
    request: 0.21,
    conclusion: 0.17,
    phrase: 0.26,
    speaker: 0.97,
    period: 1,
    project: 1,
    coverage: 0.36,
    prose: 0.07,
    quoted: -0.33,
    user: 0.06,
    plan: -0.23,
    cause: 0.09,
    outcome: 0.05,
    closing: 0.08,
    brevity: 0.2,
    turn: -0.4,
    failure: 0,
  },
};

const IN_TALK: Signals = {
  base: -1.22,
  best: 0,
  rarest: 0.21,
  unknown: -0.64,
  lead: 0,
  strength: 1.37,
  sentence: 0.57,
  support: 0,
  agreement: 0.42,
  translated: 1,
  foreign: 1.14,
  nameless: -0.46,
};

/** For `weak`, by what the best passage is. They come from `npm run bench -- fit-weak`. */
export const ANSWER_WEIGHTS: Record<Genre, Signals> = {
  document: {
    base: -1.92,
    best: 0.67,
    rarest: 0.33,
    unknown: 0,
    lead: 2.04,
    strength: 0.71,
    sentence: 0.61,
    support: 0.45,
    agreement: 0,
    translated: 2.1,
    foreign: 0,
    nameless: 0,
  },
  chat: { ...IN_TALK, base: -0.12 },
  session: IN_TALK,
  step: IN_TALK,
};
