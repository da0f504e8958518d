import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Db } from "../db/database.ts";
import { defineService, type Runtime } from "../runtime/context.ts";
import { packed } from "./bytes.ts";
import { indexerOf } from "./indexer.ts";
import type { PlacedSegment } from "./merge.ts";
import type { Segment } from "./segment.ts";
import {
  blocksFrom,
  insertBlocks,
  insertSegment,
  listSegments,
  type StoredSegment,
  swapSegments,
  sweepSegments,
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
  await insertBlocks(tx, await insertSegment(tx, base, segment, true), 0, segment.blocks);
}

/** Written unseen in short transactions, then swapped in by one. False when another process got there first. */
export function replaceSegments(
  runtime: Runtime,
  base: number,
  segment: Segment,
  old: StoredSegment[],
): Promise<boolean> {
  const steps = async (db: Db): Promise<boolean> => {
    const id = await db.write((tx) => insertSegment(tx, base, segment, false));
    for (let slot = 0; slot < segment.blocks.length; slot += BLOCKS_A_TRIP) {
      if (slot > 0) await yieldToOthers();
      await insertBlocks(db, id, slot, segment.blocks.slice(slot, slot + BLOCKS_A_TRIP));
    }
    const swapped = await swapSegments(
      db,
      id,
      base,
      segment.span,
      old.map((part) => part.id),
    );
    await sweepSegments(db, Date.now() - ABANDONED_AFTER_MS, [id]);
    return swapped;
  };
  // A small one takes a single commit, since each waits for the disk.
  return segment.blocks.length <= BLOCKS_A_TRIP ? runtime.db.write(steps) : steps(runtime.db);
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

const mergeStateOf = defineService(() => ({ isMerging: false }));

/** After each write: keeps small segments from piling up. The write is committed, so a failure here is left to the next. */
export async function mergeSmallSegments(runtime: Runtime): Promise<void> {
  const state = mergeStateOf(runtime);
  // Writers side by side would all merge the same run, and one that merged until none was left might never return.
  if (state.isMerging) return;
  state.isMerging = true;
  await mergeRuns(runtime, FAN_IN, MOST_POSTINGS_AFTER_A_WRITE, 2).catch(() => undefined);
  state.isMerging = false;
}

/** After an import, and in the background: leaves few segments, since a search looks up each term in each. */
export async function settleIndex(runtime: Runtime): Promise<void> {
  await mergeRuns(runtime, 2, MOST_POSTINGS);
  await runtime.db.reclaim();
}
