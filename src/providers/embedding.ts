import type { ProviderSettings } from "../runtime/settings/providers.ts";

export interface Prefixes {
  query: string;
  passage: string;
}

/** Families that were trained with a prefix and lose much without it. */
const KNOWN_PREFIXES: [RegExp, Prefixes][] = [
  [/\be5-(?:small|base|large)/i, { query: "query: ", passage: "passage: " }],
  [/nomic-embed-text/i, { query: "search_query: ", passage: "search_document: " }],
];

export function prefixesOf(model: string, settings: ProviderSettings["embeddings"]): Prefixes {
  const known = KNOWN_PREFIXES.find(([family]) => family.test(model))?.[1];
  return {
    query: settings.query_prefix ?? known?.query ?? "",
    passage: settings.passage_prefix ?? known?.passage ?? "",
  };
}

/** Scales a vector to length 1, in place. Undefined if it has no direction. */
export function normalise(vector: Float32Array): Float32Array | undefined {
  let squares = 0;
  for (const value of vector) squares += value * value;
  if (!(squares > 0 && Number.isFinite(squares))) return undefined;
  const length = Math.sqrt(squares);
  for (let i = 0; i < vector.length; i++) vector[i]! /= length;
  return vector;
}
