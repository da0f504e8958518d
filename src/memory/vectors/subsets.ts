// The vectors that pass a filter, kept between searches: a graph cannot be walked within a small part of itself.

import { LRUCache } from "lru-cache";
import { inChunks } from "../../base/group-by.ts";
import type { Db } from "../../store/db/database.ts";
import { cachedRead } from "../../store/db/read-cache.ts";
import type { Context } from "../../store/runtime/context.ts";
import { memoriesMatching } from "../memories/filter.ts";
import type { MemoryFilter } from "../memories/memory.ts";
import { passagesMatching } from "../memories/passages.ts";
import { scanBytes, toBytes } from "./graph.ts";
import { vectorsOf } from "./sql.ts";

const CACHE_BYTES = 64 * 2 ** 20;
const PAGE = 2_000;

/** Through `cachedRead`, the same object until the store changes. */
const stateOfStore = async (): Promise<object> => ({});

interface Subset {
  /** In which it was listed. */
  state: object;
  passages: number[];
  /** Their 8-bit vectors, end to end. */
  bytes: Int8Array;
}

function keyOf({ caller }: Context, filter: MemoryFilter): string {
  return JSON.stringify(memoriesMatching(caller, filter));
}

/** Reads only the vectors that `old` lacks. */
async function gather(
  db: Db,
  passing: number[],
  size: number,
  old: Subset | undefined,
): Promise<Omit<Subset, "state">> {
  const places = new Map(old?.passages.map((passage, place) => [passage, place]));
  const isPassing = new Set(passing);
  const passages = old?.passages.filter((passage) => isPassing.has(passage)) ?? [];
  const added = [];
  for (const some of inChunks(
    passing.filter((passage) => !places.has(passage)),
    PAGE,
  ))
    for (const { passage, vector } of await vectorsOf(db, some)) added.push({ passage, bytes: toBytes(vector) });
  if (added.length === 0 && passages.length === old?.passages.length) return old;
  const bytes = new Int8Array((passages.length + added.length) * size);
  for (const [at, passage] of passages.entries()) {
    const from = places.get(passage)! * size;
    bytes.set(old!.bytes.subarray(from, from + size), at * size);
  }
  for (const one of added) bytes.set(one.bytes, (passages.push(one.passage) - 1) * size);
  return { passages, bytes };
}

/** For one stamp of the space, during which no vector is removed or replaced. */
export class Subsets {
  readonly #kept = new LRUCache<string, Subset>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ bytes, passages }, key) => bytes.length + 8 * passages.length + key.length,
  });

  /** Whether an earlier search left this subset, and it is current or has few enough to list them again. */
  async isAtHand(context: Context, filter: MemoryFilter, few: number): Promise<boolean> {
    const subset = this.#kept.peek(keyOf(context, filter));
    return (
      subset !== undefined &&
      (subset.passages.length <= few || subset.state === (await cachedRead(context.db, stateOfStore)))
    );
  }

  /** In a rough order. */
  async nearest(context: Context, filter: MemoryFilter, query: Float32Array, count: number): Promise<number[]> {
    const { db, caller } = context;
    const [key, state] = [keyOf(context, filter), await cachedRead(db, stateOfStore)];
    let subset = this.#kept.get(key);
    if (subset?.state !== state) {
      subset = { ...(await gather(db, await passagesMatching(db, caller, filter), query.length, subset)), state };
      this.#kept.set(key, subset);
    }
    const { passages, bytes } = subset;
    return (await scanBytes(bytes, query, count)).map((place) => passages[place]!);
  }
}
