import type { Query } from "../text/query.ts";

/** One setting for all languages and kinds of text, tuned with `npm run bench`. */
export const WEIGHTS = {
  /**
   * BM25's saturation and length penalty, and the share given for what the best sentence holds of the query.
   * A long message is no worse for its length: the short ones are greetings and thanks.
   */
  document: { k1: 1, b: 0.3, sentence: 0.5 },
  message: { k1: 0.9, b: 0.3, sentence: 0.1 },
  conversation: { k1: 1.5, b: 0.6 },
  /** A query of many sentences meets a passage by chance in proportion to its length, so length must count in full. */
  documentForLongQuery: { k1: 1.3, b: 0.9, sentence: 0.05 },
  /** An answer often shares no word with the question, but follows a message that does. */
  previousMessage: 0.35,
  nextMessage: 0.25,
  secondMessage: 0.1,
  wholeConversation: 1,
  /** Query words that stand next to each other there too. */
  adjacency: 0.2,
  /** The rest multiply the score. */
  phrase: 1.3,
  speaker: 1.4,
  asker: 1.8,
  period: 2.5,
  /** People tell of an event in the days after it. */
  afterPeriod: 1.6,
  currentProject: 1.2,
  /** Postings that the first stage reads, rarest terms first. The rest of the query counts in the second. */
  postings: 3_000,
  /** Passages rescored on their text, beyond the number asked for. */
  spare: 4,
  /** Or, where the token budget is spent sooner, this many tokens beyond it. */
  spareTokens: 650,
  /** Whatever the budget, a candidate with this share of the best one's first-stage score may overtake it. */
  rival: 0.8,
  /** Another version of the best hit has at least this share of its first-stage score, preferences aside. */
  version: 0.4,
};

export type Tuning = typeof WEIGHTS.document;

export function documentTuning({ isLong }: Query): Tuning {
  return isLong ? WEIGHTS.documentForLongQuery : WEIGHTS.document;
}
