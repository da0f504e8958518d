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
  rank: 0.39,
  own: 0.64,
  nearby: 0,
  conversation: 0.29,
  exchange: 0.47,
  request: 0.51,
  conclusion: 0.31,
  coverage: 0.86,
  words: 1.19,
  earlierWords: -0.31,
  echo: 0.11,
  user: -0.67,
  userWish: 0.68,
  step: 0.29,
  closing: 1.4,
  turn: -0.17,
  opening: 0.55,
  recent: 0.85,
  prose: 0.45,
  plan: -0.21,
  cause: 0.35,
  outcome: 0.13,
  wish: 0.47,
  question: -0.39,
  heading: -0.05,
  listed: -0.01,
  code: -0.11,
  names: 1.2,
  length: 0.86,
};
export type Features = typeof SENTENCE_WEIGHTS;

export const GATE_WEIGHTS = {
  base: -1.5,
  first: 0.77,
  turn: -0.17,
  size: 0.02,
  strength: 0.15,
  coverage: 1.16,
  sentence: 0.61,
  conversation: 0.07,
  lead: -0.56,
  best: -0.05,
  recent: -0.09,
  refersBack: 0.47,
  question: 0.04,
  pasted: -0.21,
  unknown: -1.94,
};
export type Signals = typeof GATE_WEIGHTS;

export function weigh<Values extends Record<string, number>>(values: Values, weights: Values): number {
  let sum = 0;
  for (const name in weights) sum += weights[name]! * values[name]!;
  return sum;
}
