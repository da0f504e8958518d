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
  /** So do the best of the user's short messages. */
  remarks: 30,
  /** Those whose text is read to decide whether to speak: of conversations, and of notes and documents. */
  leading: 20,
  written: 8,
  /** And those that are then read too. */
  further: 45,
  /** The words that they share, whose rarity is looked up. */
  theme: 200,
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

/** About one prompt in five needs earlier work. A user at whose prompts recall speaks more often gets a higher bar. */
export const RESTRAINT = { share: 0.2, prompts: 100, fewPrompts: 20, weight: 6 };

/** What the index knows of a passage. */
export const PASSAGE_WEIGHTS = {
  rank: 0.3, // its score by words, as a share of the best
  conversation: 0.36, // the same for its whole conversation,
  exchange: 0.11, // for its exchange,
  request: 0.48, // and for the request that it answers
  conclusion: 0.39, // the last, where the reply ends
  ending: 0.49, // the same for its exchange
  reply: 0.4, // of a user's message, the score of the exchange that it reacts to
  closing: 0.43, // how near it is to the end of its turn
  lastExchange: 0.38, // the same, if that turn ends the conversation
  turn: -0.11, // how long its turn is
  recent: 0.34, // how few conversations came after it
  age: -0.65, // the logarithm of their number
  user: -0.32,
  brief: 0.69, // a user's short message
  remark: 0.85, // the same, if it opens no conversation
  remarkNear: 0.69, // and the score of its conversation
  step: 0.3,
  meaning: 2, // with a local model, how near it is in meaning; set by hand, as the fit uses none
};

/** What a sentence is, whatever the prompt. */
const FORM_WEIGHTS = {
  prose: -0.21, // the share of it that is words and not code
  plan: -0.49, // announces steps
  cause: -0.13, // explains why
  outcome: -0.43, // reports what was done
  wish: 0.72, // says what should or must not be
  question: -0.67,
  heading: -0.59,
  listed: 0.39,
  code: -0.35, // stands in a block of code
  changes: -0.07, // lists the files that were changed
  looks: -0.48, // is a command that only looks at something, or saves work
  names: 0.49, // how many files, commands and identifiers it holds
  length: 0.55,
};

export const SENTENCE_WEIGHTS = {
  ...PASSAGE_WEIGHTS,
  ...FORM_WEIGHTS,
  resumes: 0.84, // at a first prompt, it ends one of the last conversations
  proposal: 0.1, // is part of a plan
  passageWords: 0.08, // its passage's words of the prompt, as a share of the best passage's
  coverage: 0.33, // the share of the prompt that its passage holds
  shares: 0.76, // it holds a word of the prompt's subject
  words: 0.76, // its own words of the prompt, as a share of the best passage's
  density: 0.69, // the same, for its length
  focus: 0.36, // those of them that few conversations hold
  sharpest: 0.67, // the one that fewest do
  earlierWords: -0.25, // its words of the turns before
  theme: 0.89, // its words that the best passages share and the prompt lacks
  userWish: 0.53, // `wish`, from the user
  userQuestion: -0.48,
  leads: 0.53, // opens its passage
  opening: 0.55, // opens its message
};

/** For a sentence that names a file in hand. Set by hand, as the fit has no files. */
export const IN_HAND = 1.5;

/** For the decision whether to speak. */
export const GATE_WEIGHTS = {
  base: -1.75, // always 1
  first: -0.16, // the prompt opens its conversation
  opensLong: 0.63, // the same, where conversations tend to be long
  bare: -0.99, // its subject is a word or two
  followsUp: -0.46, // the share of its subject that the turns before it hold
  refersBack: 0.25, // it says "again", "last time" or the like
  unknown: -1.86, // the share of it that the store has never seen
  askedBefore: 1.13, // the share of it that an earlier prompt or remark holds
  words: 0.69, // the most that one passage holds of its rare words
  focus: 0.2, // over the leading passages: its words that few conversations hold,
  coverage: 0.93, // the share of it that they hold,
  earlierWords: -0.74, // and their words of the turns before
};

export type PassageFeatures = typeof PASSAGE_WEIGHTS;
export type Form = typeof FORM_WEIGHTS;
export type Features = typeof SENTENCE_WEIGHTS;
export type Signals = typeof GATE_WEIGHTS;

export function weigh<Values extends Record<string, number>>(values: Values, weights: Values): number {
  let sum = 0;
  for (const name in weights) sum += weights[name]! * values[name]!;
  return sum;
}
