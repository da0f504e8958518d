/** How far recall looks. */
export const REACH = {
  /** Postings that are read, rarest terms first. */
  postings: 20_000,
  /** The best passages by their words, which are weighed on what the index knows of them. */
  pool: 200,
  /** The best exchanges and conversations, whose last passages join them. */
  exchanges: 4,
  conversations: 3,
  ending: 3,
  /** With a local model, so do the nearest in meaning. */
  nearest: 15,
  /** Those whose text is then read: of conversations, and of notes and documents. */
  passages: 40,
  written: 8,
  /** What a passage's score by words is expected to add to its sentences', before they are read. */
  wordsAhead: 3,
  sentenceTokens: 80,
  /** The most that the conversation so far counts, where the prompt has 1. */
  earlier: 0.3,
  /** How far a word's share of the prompts stands for its share of the passages. */
  habit: 0.5,
  /** Words are taken to be as rare as in a store of at least this many passages. */
  smallestStore: 2_000,
};

/** What the index knows of a passage. */
export const PASSAGE_WEIGHTS = {
  rank: 0.35, // its score by words, as a share of the best
  conversation: 0.57, // the same for its whole conversation,
  exchange: -0.13, // for its exchange,
  request: 0.54, // and for the request that it answers
  conclusion: 0.29, // the last, where the reply ends
  reply: 0.1, // of a user's message, the score of the exchange that it reacts to
  closing: 0.97, // how near it is to the end of its turn
  lastExchange: 0.23, // the same, if that turn ends the conversation
  turn: -0.55, // how long its turn is
  recent: 0.99, // how few conversations came after it
  user: -0.22,
  remark: 1.37, // a user's short message that opens no conversation
  step: 0.1,
  meaning: 2, // with a local model, how near it is in meaning; set by hand, as the fit uses none
};

/** What a sentence is, whatever the prompt. */
const FORM_WEIGHTS = {
  prose: -0.26, // the share of it that is words and not code
  plan: -0.23, // announces steps
  cause: 0.2, // explains why
  outcome: -0.1, // reports what was done
  wish: 0.29, // says what should or must not be
  question: -0.75,
  heading: -0.5,
  listed: 0.33,
  code: -0.29, // stands in a block of code
  changes: 0.07, // lists the files that were changed
  names: 0.58, // how many files, commands and identifiers it holds
  length: 0.77,
};

export const SENTENCE_WEIGHTS = {
  ...PASSAGE_WEIGHTS,
  ...FORM_WEIGHTS,
  resumes: 0.54, // at a first prompt, it ends one of the last conversations
  proposal: -0.4, // is part of a plan
  passageWords: 0.44, // its passage's words of the prompt, as a share of the best passage's
  passageFocus: -0.38, // those of them that few conversations hold
  coverage: 0.48, // the share of the prompt that its passage holds
  words: 1.2, // the same three for the sentence itself
  focus: 0.62,
  sharpest: 0.99,
  earlierWords: -0.48, // its words of the turns before
  wordsBefore: -0.38, // `words` of the sentence before it
  central: 0.45, // how many other passages hold a name that it gives
  userWish: 0.83, // `wish`, from the user
  opening: 0.74, // opens its message
};

/** For the decision whether to speak. */
const PROMPT_WEIGHTS = {
  base: -1.8, // always 1
  first: 0.83, // the prompt opens its conversation
  followsUp: -0.67, // the share of its subject that the turns before it hold
  refersBack: 0.49, // it says "again", "last time" or the like
  unknown: -2.03, // the share of it that the store has never seen
  askedBefore: 1.61, // the share of it that an earlier prompt or remark holds
};

export const GATE_WEIGHTS = {
  ...PROMPT_WEIGHTS,
  passageFocus: 1.31, // the mean of the leading sentences
  earlierWords: -0.64,
  agreement: 0.29, // the share of them that are from one conversation
};

export type PassageFeatures = typeof PASSAGE_WEIGHTS;
export type Form = typeof FORM_WEIGHTS;
export type Features = typeof SENTENCE_WEIGHTS;
export type PromptSignals = typeof PROMPT_WEIGHTS;
export type Signals = typeof GATE_WEIGHTS;

export function weigh<Values extends Record<string, number>>(values: Values, weights: Values): number {
  let sum = 0;
  for (const name in weights) sum += weights[name]! * values[name]!;
  return sum;
}
