/** Evidence that a passage answers. The weighted values are added. */
export const EVIDENCE = [
  "terms", // BM25 of the query
  "also", // BM25 of the other wordings
  "translated", // BM25 of the words found only in translation
  "sentence", // what its best sentence holds
  "adjacency", // query words that stand together there too
  "nearby", // the scores of the passages around it
  "conversation", // BM25 of its whole conversation
  "exchange", // BM25 of the request and the reply that it is part of
  "request", // in a reply, the score of the request
  "conclusion", // the same, where the reply ends
] as const;

/** What else is known of it. Each multiplies the sum by e to the power of its weighted value. */
export const TRAITS = [
  "phrase", // holds a quoted phrase
  "speaker", // the logarithm of the preference for its speaker,
  "period", // for its date
  "project", // and for its project
  "coverage", // the share of the query that it holds
  "prose", // the share of it that is sentences
  "quoted", // lies in a long block of code or output
  "user", // said by the person and not the agent
  "plan", // announces steps
  "cause", // explains why
  "outcome", // reports what was done
  "closing", // how near it is to the end of its turn
  "brevity", // how far it falls short of a full passage
  "turn", // how long its turn is
  "failure", // a step that failed, when the question is about an error
] as const;

export type Features = Record<(typeof EVIDENCE)[number] | (typeof TRAITS)[number], number>;

/** Written out, since a search makes hundreds, and V8 makes a literal many times faster than a copy. */
export function noFeatures(): Features {
  // biome-ignore format: a line for each kind
  return {
    terms: 0, also: 0, translated: 0, sentence: 0, adjacency: 0,
    nearby: 0, conversation: 0, exchange: 0, request: 0, conclusion: 0,
    phrase: 0, speaker: 0, period: 0, project: 0, coverage: 0,
    prose: 0, quoted: 0, user: 0, plan: 0, cause: 0, outcome: 0, closing: 0, brevity: 0, turn: 0, failure: 0,
  };
}

/** A session is between a person and an agent; a chat is between people. */
export type Genre = "document" | "chat" | "session" | "step";

export function evidenceOf(features: Features, weights: Features): number {
  let sum = 0;
  for (const name of EVIDENCE) sum += weights[name] * features[name];
  return sum;
}

export function boostOf(features: Partial<Features>, weights: Features): number {
  let sum = 0;
  for (const name of TRAITS) sum += weights[name] * (features[name] ?? 0);
  return Math.exp(sum);
}

/** The only scorer. */
export function scoreOf(features: Features, weights: Features): number {
  return evidenceOf(features, weights) * boostOf(features, weights);
}

/** A score taken apart, for `--explain`. */
export function partsOf(features: Features, weights: Features): Record<string, number> {
  return Object.fromEntries([
    ...EVIDENCE.map((name) => [name, weights[name] * features[name]]),
    ...TRAITS.map((name) => [`${name}_boost`, Math.exp(weights[name] * features[name])]),
  ]);
}
