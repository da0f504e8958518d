import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { ProgressListener } from "../../model/progress.ts";
import { defineService, type Runtime } from "../../runtime/context.ts";
import type { Db } from "../../store/database.ts";
import { countPassages, lastPassage, passagesBetween } from "../../store/passages.ts";
import {
  blocksFrom,
  insertBlocks,
  insertSegment,
  listSegments,
  type StoredSegment,
  swapSegments,
  sweepSegments,
} from "../../store/segments.ts";
import { ANALYSER_VERSION } from "../../text/analyser.ts";
import { type IndexedPassage, PASSAGES_A_BUILD, type PlacedSegment } from "./build.ts";
import { packed } from "./bytes.ts";
import { indexerOf } from "./indexer.ts";
import type { Segment } from "./segment.ts";

/** Bounds the memory of a merge, and the time of the rebuild that a purge causes. */
const MOST_POSTINGS = 20_000_000;
/** What a single `remember` may have to wait for. */
const MOST_POSTINGS_IN_PASSING = 1_500_000;
const FAN_IN = 6;
const BLOCKS_A_TRIP = 2_000;
const PASSAGES_A_GAP = 30_000;
const ABANDONED_AFTER_MS = 3_600_000;

/** For the transaction that stores the passages. */
export async function addSegment(tx: Db, base: number, segment: Segment): Promise<void> {
  await insertBlocks(tx, await insertSegment(tx, base, segment, true), 0, segment.blocks);
}

/** Written unseen in short transactions, then swapped in by one. False when another process got there first. */
function replace(runtime: Runtime, base: number, segment: Segment, old: StoredSegment[]): Promise<boolean> {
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

function postingsIn(segments: { postings: number }[]): number {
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

async function mergeRuns(runtime: Runtime, shortest: number, mostPostings: number, most = Infinity): Promise<void> {
  for (let done = 0; done < most; done++) {
    const run = pickRun(await listSegments(runtime.db), shortest, mostPostings);
    if (!run) return;
    const parts: PlacedSegment[] = [];
    for (const stored of run) parts.push(await load(runtime.db, stored));
    // Blocks go only after their segment has left the list, so those still listed were read whole.
    const listed = new Set((await listSegments(runtime.db)).map((segment) => segment.id));
    if (!run.every((segment) => listed.has(segment.id))) return;
    const merged = await indexerOf(runtime).run("merge", parts, postingsIn(run));
    if (!(await replace(runtime, run[0]!.base, merged, run))) return;
  }
}

const passingOf = defineService(() => ({ isMerging: false }));

/** After each write: keeps small segments from piling up. The write is committed, so a failure here is left to the next. */
export async function mergeInPassing(runtime: Runtime): Promise<void> {
  const passing = passingOf(runtime);
  // Writers side by side would all merge the same run, and one that merged until none was left might never return.
  if (passing.isMerging) return;
  passing.isMerging = true;
  await mergeRuns(runtime, FAN_IN, MOST_POSTINGS_IN_PASSING, 2).catch(() => undefined);
  passing.isMerging = false;
}

/** After an import, and in the background: leaves few segments, since a search looks up each term in each. */
export async function settleIndex(runtime: Runtime): Promise<void> {
  await mergeRuns(runtime, 2, MOST_POSTINGS);
  await runtime.db.reclaim();
}

async function rebuild(runtime: Runtime, base: number, span: number, old: StoredSegment[]): Promise<boolean> {
  const parts: PlacedSegment[] = [];
  for (let from = base; from < base + span; from += PASSAGES_A_BUILD) {
    const to = Math.min(base + span, from + PASSAGES_A_BUILD);
    const row = new Array<IndexedPassage | undefined>(to - from).fill(undefined);
    for (const { num, text, heading, memory } of await passagesBetween(runtime.db, from, to)) {
      const { title, tags, speaker, conversation, project, time } = memory;
      row[num - from] = { text, heading, memory: { title, tags, speaker, conversation, project, time } };
    }
    parts.push({ ...(await indexerOf(runtime).run("build", row, row.length * 300)), base: from });
  }
  const segment = await indexerOf(runtime).run("merge", parts, postingsIn(parts));
  return replace(runtime, base, segment, old);
}

/** Rebuilds each segment that holds a deleted passage, so that none of its terms is left in the index. */
export async function dropDeleted(runtime: Runtime, deleted: number[]): Promise<void> {
  for (;;) {
    let stale: StoredSegment | undefined;
    for (const segment of await listSegments(runtime.db)) {
      const { base, span, passages } = segment;
      const holdsOne = deleted.some((num) => num >= base && num < base + span);
      if (holdsOne && (await countPassages(runtime.db, base, base + span)) !== passages) stale ??= segment;
    }
    if (!stale) return;
    await rebuild(runtime, stale.base, stale.span, [stale]);
  }
}

/** Rebuilds the index from the stored text, a segment at a time, while searches and writes go on. */
export async function rebuildIndex(runtime: Runtime, progress: ProgressListener): Promise<number> {
  const total = await lastPassage(runtime.db);
  for (let from = 1; from <= total; ) {
    const next = (await listSegments(runtime.db)).find(({ base, span }) => base + span > from);
    const inGap = !next || next.base > from;
    const base = inGap ? from : next.base;
    const span = inGap ? Math.min(PASSAGES_A_GAP, (next?.base ?? total + 1) - from) : next.span;
    if (await rebuild(runtime, base, span, inGap ? [] : [next])) from = base + span;
    progress({ unit: "passages", done: Math.min(total, from - 1), total });
  }
  await settleIndex(runtime);
  return countPassages(runtime.db);
}

/** How far the index is from the stored text: passages that it lacks, has in excess, or analysed by other rules. */
export function indexGap(db: Db): Promise<number> {
  const measure = async (from: Db): Promise<number> => {
    const current = (await listSegments(from)).filter((segment) => segment.analyser === ANALYSER_VERSION);
    return Math.abs((await countPassages(from)) - current.reduce((sum, segment) => sum + segment.passages, 0));
  };
  // A write between the two counts looks like a gap, so a gap is confirmed under the lock.
  return measure(db).then((gap) => gap && db.write(measure));
}
