import type { ProviderSettings } from "../../store/settings/sections/providers.ts";

export interface Prefixes {
  query: string;
  passage: string;
}

export type Pooling = "mean" | "first" | "last";

const INSTRUCTED = "Instruct: Given a web search query, retrieve relevant passages that answer the query\nQuery:";
const REPRESENT = "Represent this sentence for searching relevant passages: ";

/** Families that were trained with a prefix and lose much without it. The first that matches counts. */
const KNOWN_PREFIXES: [RegExp, Partial<Prefixes>][] = [
  [/\be5-large-instruct/i, { query: `${INSTRUCTED} `, passage: "" }],
  [/\be5-(?:small|base|large)/i, { query: "query: ", passage: "passage: " }],
  [/nomic-embed-text/i, { query: "search_query: ", passage: "search_document: " }],
  [/qwen3-embedding/i, { query: INSTRUCTED }],
  [/arctic-embed(?:2|-\w+-v2)/i, { query: "query: " }],
  [/arctic-embed|mxbai-embed-large|\bbge-(?:small|base|large)-en/i, { query: REPRESENT }],
  [/\bbge-(?:small|base|large)-zh/i, { query: "为这个句子生成表示以用于检索相关文章：" }],
];

/** For exports that leave out the file that would say so. */
const KNOWN_POOLING: [RegExp, Pooling][] = [
  [/qwen3-embedding/i, "last"],
  [/arctic-embed|mxbai-embed-large|\bgte-(?:multilingual|modernbert|\w+-en-v1\.5)/i, "first"],
];

export function poolingByName(model: string): Pooling | undefined {
  return KNOWN_POOLING.find(([family]) => family.test(model))?.[1];
}

/** The user's settings come first, then what is known of the family, then the prompts in the model's own files. */
export function prefixesOf(
  model: string,
  settings: ProviderSettings["embeddings"],
  own: Partial<Prefixes> = {},
): Prefixes {
  const known = KNOWN_PREFIXES.find(([family]) => family.test(model))?.[1];
  return {
    query: settings.query_prefix ?? known?.query ?? own.query ?? "",
    passage: settings.passage_prefix ?? known?.passage ?? own.passage ?? "",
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
