/** One setting for all languages and kinds of text, tuned with `npm run bench`. */
export const WEIGHTS = {
  /** BM25's saturation and length penalty. Passages are of like size, and a long message is no worse for it. */
  k1: 1,
  b: 0.3,
  /** The same for a whole conversation. */
  groupK1: 1.5,
  groupB: 0.6,
  /** An answer often shares no word with the question, but follows a message that does. */
  previousMessage: 0.35,
  nextMessage: 0.25,
  secondMessage: 0.1,
  conversation: 0.6,
  /** How much of the query the passage's best sentence holds. */
  sentence: 0.5,
  /** Query words that stand next to each other there too. */
  adjacency: 0.2,
  /** The rest multiply the score. */
  phrase: 1.3,
  speaker: 1.5,
  asker: 1.8,
  period: 1.8,
  currentProject: 1.2,
  /** Postings that the first stage reads, rarest terms first. The rest of the query counts in the second. */
  postings: 3_000,
  /** Passages rescored on their text, beyond the number asked for. */
  spare: 4,
};
