import { setImmediate as yieldToOthers } from "node:timers/promises";
import { defineService, type Runtime } from "../../store/runtime/context.ts";
import { upkeepOf } from "../../store/runtime/upkeep.ts";
import { indexerOf } from "./indexer.ts";
import { listSegments, type StoredSegment } from "./sql.ts";
import { mergeRun } from "./write.ts";

/** Bounds the time of the merge that a purge causes. */
const MOST_POSTINGS = 100_000_000;
/** What a single `remember` may have to wait for. */
const MOST_POSTINGS_AFTER_A_WRITE = 1_500_000;
const FAN_IN = 6;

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
