/** How far recall looks. */
export const REACH = {
  /** Postings that are read, rarest terms first. */
  postings: 20_000,
  /** Passages whose sentences are weighed. */
  passages: 40,
  /** The most that the conversation so far counts, where the prompt has 1. */
  earlier: 0.5,
  /** Words are taken to be as rare as in a store of at least this many passages. */
  smallestStore: 2_000,
};

export const SENTENCE_WEIGHTS = {
  rank: 2,
  own: 0,
  nearby: 0,
  conversation: 0,
  exchange: 0,
  request: 0,
  conclusion: 0,
  coverage: 0,
  words: 1,
  earlierWords: 0,
  echo: -1,
  user: 0,
  userWish: 0.5,
  step: 0,
  closing: 0.5,
  turn: -0.2,
  opening: 0,
  recent: 0.5,
  prose: 0.5,
  plan: -1,
  cause: 0.5,
  outcome: 0.5,
  wish: 0,
  question: -1,
  heading: -1,
  listed: 0,
  code: -1,
  names: 0.3,
  length: 0.5,
};
export type Features = typeof SENTENCE_WEIGHTS;

export const GATE_WEIGHTS = {
  base: -3,
  first: 1,
  turn: 0,
  size: 0,
  strength: 1,
  coverage: 1,
  sentence: 0,
  conversation: 0,
  lead: 0,
  best: 0,
  recent: 0,
  refersBack: 0.5,
  question: 0,
  pasted: 0,
  unknown: 0,
};
export type Signals = typeof GATE_WEIGHTS;

export function weigh<Values extends Record<string, number>>(values: Values, weights: Values): number {
  let sum = 0;
  for (const name in weights) sum += weights[name]! * values[name]!;
  return sum;
}
