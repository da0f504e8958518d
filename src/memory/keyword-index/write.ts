// Writes segments, and puts them in place of others while searches and writes go on.

import { setImmediate as yieldToOthers } from "node:timers/promises";
import { allocate } from "../../store/db/counters.ts";
import type { Db } from "../../store/db/database.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { packed } from "./bytes.ts";
import { indexerOf } from "./indexer.ts";
import { joinTraits, mergedBits, type PlacedSegment, type PlacedSlice } from "./merge.ts";
import { Entries, type Range, type Segment, TRAIT_COUNT, type WrittenSlice, wholeRange } from "./segment.ts";
import {
  blocksFrom,
  deadSegments,
  deleteSegment,
  insertBlocks,
  insertSegment,
  listSegments,
  type SegmentShape,
  type StoredSegment,
  setTotals,
  swapSegments,
} from "./sql.ts";

/** Bounds the memory of a merge. */
const POSTINGS_A_SLICE = 2_000_000;
const BLOCKS_A_TRIP = 2_000;
const ABANDONED_AFTER_MS = 3_600_000;

async function begin(tx: Db, base: number, shape: SegmentShape, isReady = false): Promise<number> {
  const id = await allocate(tx, "segments", 1);
  await insertSegment(tx, id, base, shape, isReady);
  return id;
}

/** For the transaction that stores the passages. */
export async function addSegment(tx: Db, base: number, segment: Segment): Promise<void> {
  await insertBlocks(tx, await begin(tx, base, segment, true), 0, segment.blocks);
}

async function saveBlocks(db: Db, id: number, firstSlot: number, blocks: Uint8Array[]): Promise<void> {
  for (let at = 0; at < blocks.length; at += BLOCKS_A_TRIP) {
    if (at > 0) await yieldToOthers();
    await insertBlocks(db, id, firstSlot + at, blocks.slice(at, at + BLOCKS_A_TRIP));
  }
}

/** Deletes what was replaced, and `id` unless it was swapped in. */
async function tidy(db: Db, id: number): Promise<void> {
  for (const dead of await deadSegments(db, Date.now() - ABANDONED_AFTER_MS, id))
    await db.write((tx) => deleteSegment(tx, dead));
}

/** Written unseen, then swapped in. False when another process got there first. */
export function replaceSegments(
  { db }: Runtime,
  base: number,
  segment: Segment,
  old: StoredSegment[],
): Promise<boolean> {
  const replace = async (into: Db): Promise<boolean> => {
    const id = await into.write((tx) => begin(tx, base, segment));
    await saveBlocks(into, id, 0, segment.blocks);
    const swapped = await swapSegments(into, id, base, segment.span, old);
    await tidy(into, id);
    return swapped;
  };
  // A small one takes a single commit, since each waits for the disk.
  return segment.blocks.length <= BLOCKS_A_TRIP ? db.write(replace) : replace(db);
}

async function loadBlocks(db: Db, id: number, from: number, to = Infinity): Promise<Uint8Array[]> {
  const blocks: Uint8Array[] = [];
  // On a busy server each pause is long, so a small segment is read without one.
  for (; ; await yieldToOthers()) {
    const slot = from + blocks.length;
    const next = await blocksFrom(db, id, slot, Math.min(BLOCKS_A_TRIP, to - slot));
    blocks.push(...packed(next));
    if (next.length < BLOCKS_A_TRIP) return blocks;
  }
}

function listSlotsIn(block: Uint8Array | undefined): number[] {
  const slots: number[] = [];
  for (const entries = new Entries(block ?? new Uint8Array()); entries.next(); )
    if (entries.slot) slots.push(entries.slot);
  return slots;
}

/** The least of a segment that holds the terms of this range. Long lists lie in the order of their terms. */
async function loadSlice(db: Db, { id, base, bits }: StoredSegment, range: Range): Promise<PlacedSlice> {
  const scale = 2 ** (bits - range.bits);
  const [from, to] = [1 + Math.floor((range.from - 1) * scale), 1 + Math.ceil((range.to - 1) * scale)];
  const dictionary = await loadBlocks(db, id, from, to);
  const hasList = (block: Uint8Array): boolean => listSlotsIn(block).length > 0;
  const firstList = listSlotsIn(dictionary.find(hasList))[0] ?? 0;
  const lastList = listSlotsIn(dictionary.findLast(hasList)).at(-1);
  const lists = lastList ? await loadBlocks(db, id, firstList, lastList + 1) : [];
  return { base, bits, from, to, firstList, blocks: dictionary.concat(lists) };
}

export function postingsIn(segments: { postings: number }[]): number {
  return segments.reduce((sum, segment) => sum + segment.postings, 0);
}

/** Undefined when one of them was replaced. Blocks go only after that, so those still listed were read whole. */
async function loadEach<Part>(
  db: Db,
  run: StoredSegment[],
  load: (stored: StoredSegment) => Promise<Part>,
): Promise<Part[] | undefined> {
  const parts: Part[] = [];
  for (const stored of run) parts.push(await load(stored));
  const listed = new Set((await listSegments(db)).map((segment) => segment.id));
  return run.every((segment) => listed.has(segment.id)) ? parts : undefined;
}

/** A range of terms at a time. While another thread merges one, this one saves the last and loads the next. */
async function mergeInSlices(
  runtime: Runtime,
  run: PlacedSegment[],
  stored: StoredSegment[],
  count: number,
): Promise<boolean> {
  const { db } = runtime;
  const { base, kept } = run[0]!;
  const whole = wholeRange(mergedBits(run));
  const { traits, passages } = joinTraits(run);
  const analyser = Math.min(...run.map((part) => part.analyser));
  const shape = { analyser, span: traits.length / TRAIT_COUNT, passages, terms: 0, postings: 0, bits: whole.bits };
  const id = await db.write((tx) => begin(tx, base, shape));
  await saveBlocks(db, id, 0, [new Uint8Array(traits.buffer)]);

  const width = Math.ceil(2 ** whole.bits / count);
  let { firstList } = whole;
  const rangeAt = (from: number): Range => ({ ...whole, from, to: Math.min(whole.to, from + width), firstList });
  const load = async (from: number): Promise<PlacedSlice[] | undefined> =>
    from < whole.to
      ? loadEach(db, stored, async (one) => ({ ...(await loadSlice(db, one, rangeAt(from))), kept }))
      : [];
  const save = async ({ blocks, from, to, firstList }: WrittenSlice): Promise<void> => {
    await saveBlocks(db, id, from, blocks.slice(0, to - from));
    await saveBlocks(db, id, firstList, blocks.slice(to - from));
  };
  let parts = await load(whole.from);
  let last: WrittenSlice | undefined;
  for (let { from } = whole; parts && from < whole.to; from += width) {
    const merging = indexerOf(runtime).run("slice", { parts, range: rangeAt(from) }, postingsIn(run) / count);
    const beside = yieldToOthers().then(() => last && save(last));
    [last, parts] = await Promise.all([merging, beside.then(() => load(from + width))]);
    firstList += last.blocks.length - (last.to - last.from);
    shape.terms += last.terms;
    shape.postings += last.postings;
  }
  if (parts) await save(last!).then(() => setTotals(db, id, shape.terms, shape.postings));
  const swapped = parts !== undefined && (await swapSegments(db, id, base, shape.span, stored));
  await tidy(db, id);
  return swapped;
}

/** Makes one segment of these neighbours, and keeps only `kept` if given. False when another process got there first. */
export async function mergeRun(
  runtime: Runtime,
  run: StoredSegment[],
  kept?: Set<number>,
  slices: number = Math.ceil(postingsIn(run) / POSTINGS_A_SLICE),
): Promise<boolean> {
  const { db } = runtime;
  const parts = await loadEach(db, run, async (stored) => {
    return { ...stored, kept, blocks: await loadBlocks(db, stored.id, 0, slices > 1 ? 1 : Infinity) };
  });
  if (!parts) return false;
  if (slices > 1) return mergeInSlices(runtime, parts, run, slices);
  return replaceSegments(runtime, run[0]!.base, await indexerOf(runtime).run("merge", parts, postingsIn(run)), run);
}
