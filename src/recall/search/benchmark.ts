import { messageOf } from "../../base/errors.ts";
import { parseQuery } from "../../base/text/query.ts";
import { fetchPassages, passagesMatching } from "../../memory/memories/passages.ts";
import { downloadProgress } from "../../memory/vectors/embed.ts";
import { VectorIndex, vectorReaderOf } from "../../memory/vectors/reader.ts";
import { findSpace } from "../../memory/vectors/sql.ts";
import { providersOf } from "../../outside/providers/service.ts";
import type { Context } from "../../store/runtime/context.ts";
import { searchKeywords } from "./by-keyword.ts";
import { findPassages } from "./search.ts";

const QUERY_LENGTH = 40;
const RESULTS = 10;
/** These may cost money or seconds, so they get few calls. */
const COSTLY_RUNS = 3;

export interface Timing {
  name: string;
  runs: number;
  p50_ms?: number;
  p95_ms?: number;
  /** Of the exact ten nearest, the percentage that the index found. */
  recall?: number;
  error?: string;
}

/** The first input also warms up, uncounted. */
async function time<Input>(
  context: Context,
  name: string,
  inputs: Input[],
  work: (input: Input) => Promise<unknown>,
): Promise<Timing> {
  const spent: number[] = [];
  try {
    for (const input of [inputs[0]!, ...inputs]) {
      const start = performance.now();
      await work(input);
      context.progress({
        unit: "runs",
        done: spent.push(performance.now() - start) - 1,
        total: inputs.length,
        detail: name,
      });
    }
  } catch (error) {
    return { name, runs: 0, error: messageOf(error) };
  }
  const sorted = spent.slice(1).sort((a, b) => a - b);
  const at = (share: number): number => Math.round(sorted[Math.floor(sorted.length * share)]! * 100) / 100;
  return { name, runs: sorted.length, p50_ms: at(0.5), p95_ms: at(0.95) };
}

async function timeVectors(context: Context, vectors: Float32Array[]): Promise<Timing[]> {
  const space = await findSpace(context.db);
  if (!space || space.dimensions !== vectors[0]?.length) return [];
  const exact = new VectorIndex(context, space.stamp, undefined, false);
  await exact.catchUp(space);
  const timings = [await time(context, "exact vector", vectors, (vector) => exact.nearest(vector, RESULTS))];
  const index = await vectorReaderOf(context).current(space);
  if (index.kind === "exact") return timings;
  const timing = await time(context, index.kind, vectors, (vector) => index.nearest(vector, RESULTS));
  let [found, wanted] = [0, 0];
  for (const vector of vectors) {
    const truth = await exact.nearest(vector, RESULTS);
    found += (await index.nearest(vector, RESULTS)).filter(
      ({ similarity }) => similarity >= truth.at(-1)!.similarity,
    ).length;
    wanted += truth.length;
  }
  return [...timings, { ...timing, recall: Math.round((1000 * found) / wanted) / 10 }];
}

/** Times each stage of a search on the user's own store, with pieces of its passages as queries. */
export async function benchmark(context: Context, count: number): Promise<{ passages: number; timings: Timing[] }> {
  const { db, caller } = context;
  const { embedder, reranker, llm } = providersOf(context);
  // A failure shows in its own row below.
  await Promise.allSettled([embedder, reranker].map((model) => model?.prepare(downloadProgress(context))));
  const all = await passagesMatching(db, caller, {});
  const chosen = all.filter((_, index) => index % Math.ceil(all.length / count) === 0);
  const texts = (await fetchPassages(db, caller, {}, chosen)).map(({ text }) => text.trim());
  const queries =
    texts.length > 0 ? texts.map((text) => text.slice(0, QUERY_LENGTH).toWellFormed()) : ["What did we decide?"];
  const few = queries.slice(0, COSTLY_RUNS);
  const request = { filter: {}, limit: RESULTS, leanings: { periods: [] } };
  const timings = [
    await time(context, "keyword", queries, (query) =>
      searchKeywords(context, { ...request, query: parseQuery(query) }),
    ),
  ];
  if (embedder) {
    const vectors: Float32Array[] = [];
    const name = embedder.local ? "local model" : "embeddings endpoint";
    timings.push(await time(context, name, queries, async (query) => vectors.push(await embedder.query(query))));
    timings.push(...(await timeVectors(context, vectors.slice(1))));
    const hybrid = async (query: string): Promise<void> => {
      const { mode, degraded } = await findPassages(context, {
        ...request,
        query,
        mode: "hybrid",
        rerank: false,
        expand: false,
      });
      if (mode !== "hybrid") throw new Error(degraded);
    };
    timings.push(await time(context, "hybrid", queries, hybrid));
  }
  const candidates = (texts.length > 0 ? texts : queries).slice(0, context.config.rerank.candidates);
  if (reranker) timings.push(await time(context, "reranker", few, (query) => reranker.score(query, candidates)));
  if (llm)
    timings.push(
      await time(context, "llm", few.slice(0, 1), () =>
        llm.complete({ prompt: `Reply with OK.`, maxTokens: 16, retries: 0 }),
      ),
    );
  return { passages: all.length, timings };
}
