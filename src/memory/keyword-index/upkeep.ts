import { setImmediate as yieldToOthers } from "node:timers/promises";
import { allocate } from "../../store/db/counters.ts";
import type { Db } from "../../store/db/database.ts";
import { defineService, type Runtime } from "../../store/runtime/context.ts";
import { upkeepOf } from "../../store/runtime/upkeep.ts";
import { packed } from "./bytes.ts";
import { indexerOf } from "./indexer.ts";
import type { PlacedSegment } from "./merge.ts";
import type { Segment } from "./segment.ts";
import {
  blocksFrom,
  deadSegments,
  deleteSegment,
  insertBlocks,
  insertSegment,
  listSegments,
  type StoredSegment,
  swapSegments,
} from "./sql.ts";

/** Bounds the memory of a merge, and the time of the one that a purge causes. */
const MOST_POSTINGS = 100_000_000;
/** What a single `remember` may have to wait for. */
const MOST_POSTINGS_AFTER_A_WRITE = 1_500_000;
const FAN_IN = 6;
const BLOCKS_A_TRIP = 2_000;
const ABANDONED_AFTER_MS = 3_600_000;

/** For the transaction that stores the passages. */
export async function addSegment(tx: Db, base: number, segment: Segment): Promise<void> {
  const id = await allocate(tx, "segments", 1);
  await insertSegment(tx, id, base, segment, true);
  await insertBlocks(tx, id, 0, segment.blocks);
}

/** Written unseen, then swapped in. False when another process got there first. */
export async function replaceSegments(
  { db }: Runtime,
  base: number,
  segment: Segment,
  old: StoredSegment[],
): Promise<boolean> {
  const { blocks, span } = segment;
  const replaced = old.map((part) => part.id);
  const cutoff = Date.now() - ABANDONED_AFTER_MS;
  const begin = async (tx: Db): Promise<number> => {
    const id = await allocate(tx, "segments", 1);
    await insertSegment(tx, id, base, segment, false);
    return id;
  };
  // A small one takes a single commit, since each waits for the disk.
  if (blocks.length <= BLOCKS_A_TRIP) {
    return db.write(async (tx) => {
      const id = await begin(tx);
      await insertBlocks(tx, id, 0, blocks);
      const swapped = await swapSegments(tx, id, base, span, replaced);
      await Promise.all((await deadSegments(tx, cutoff, id)).map((dead) => deleteSegment(tx, dead)));
      return swapped;
    });
  }
  const id = await db.write(begin);
  for (let slot = 0; slot < blocks.length; slot += BLOCKS_A_TRIP) {
    if (slot > 0) await yieldToOthers();
    await insertBlocks(db, id, slot, blocks.slice(slot, slot + BLOCKS_A_TRIP));
  }
  const swapped = await swapSegments(db, id, base, span, replaced);
  for (const dead of await deadSegments(db, cutoff, id)) await db.write((tx) => deleteSegment(tx, dead));
  return swapped;
}

async function load(db: Db, stored: StoredSegment): Promise<PlacedSegment> {
  const blocks: Uint8Array[] = [];
  // On a busy server each pause is long, so a small segment is read without one.
  for (; ; await yieldToOthers()) {
    const next = await blocksFrom(db, stored.id, blocks.length, BLOCKS_A_TRIP);
    blocks.push(...packed(next));
    if (next.length < BLOCKS_A_TRIP) return { ...stored, blocks };
  }
}

export function postingsIn(segments: { postings: number }[]): number {
  return segments.reduce((sum, segment) => sum + segment.postings, 0);
}

/** The earliest run of neighbours in which the first does not dwarf the rest, so each posting is copied O(log n) times. */
function pickRun(segments: StoredSegment[], shortest: number, mostPostings: number): StoredSegment[] | undefined {
  for (const [start, head] of segments.entries()) {
    let end = start + 1;
    let rest = 0;
    while (end < segments.length && head.postings + rest + segments[end]!.postings <= mostPostings)
      rest += segments[end++]!.postings;
    if (end - start >= shortest && head.postings <= (rest * 2) / Math.max(1, shortest - 2))
      return segments.slice(start, end);
  }
  return undefined;
}

/** Makes one segment of these neighbours, and keeps only `kept` if given. False when another process got there first. */
export async function mergeRun(runtime: Runtime, run: StoredSegment[], kept?: Set<number>): Promise<boolean> {
  const parts: PlacedSegment[] = [];
  for (const stored of run) parts.push({ ...(await load(runtime.db, stored)), kept });
  // Blocks go only after their segment has left the list, so those still listed were read whole.
  const listed = new Set((await listSegments(runtime.db)).map((segment) => segment.id));
  if (!run.every((segment) => listed.has(segment.id))) return false;
  const merged = await indexerOf(runtime).run("merge", parts, postingsIn(run));
  return replaceSegments(runtime, run[0]!.base, merged, run);
}

async function mergeRuns(runtime: Runtime, shortest: number, mostPostings: number, most = Infinity): Promise<void> {
  for (let done = 0; done < most; done++) {
    const run = pickRun(await listSegments(runtime.db), shortest, mostPostings);
    if (!run || !(await mergeRun(runtime, run))) return;
  }
}

/** Closing waits for a merge that nobody else does. The indexer is made first, so that it is closed later. */
const mergeStateOf = defineService(
  (runtime): { merging?: Promise<unknown> } => indexerOf(runtime) && {},
  ({ merging }) => merging,
);

/** After each write: keeps small segments from piling up. The write is committed, so a failure here is left to the next. */
export async function mergeSmallSegments(runtime: Runtime): Promise<void> {
  const state = mergeStateOf(runtime);
  // Writers side by side would all merge the same run, and one that merged until none was left might never return.
  if (state.merging) return;
  const isServing = upkeepOf(runtime).isOn;
  // A server sends its reply first. A command would have to wait before it ends in any case.
  state.merging = Promise.resolve(isServing && yieldToOthers())
    .then(() => mergeRuns(runtime, FAN_IN, MOST_POSTINGS_AFTER_A_WRITE, 2))
    .catch(() => undefined)
    .then(() => {
      state.merging = undefined;
    });
  if (!isServing) await state.merging;
}

/** After an import, and in the background: leaves few segments, since a search looks up each term in each. */
export async function settleIndex(runtime: Runtime): Promise<void> {
  await mergeRuns(runtime, 2, MOST_POSTINGS);
  await runtime.db.reclaim();
}
