import type { ProgressListener } from "../../base/progress.ts";
import { ANALYSER_VERSION } from "../../base/text/analyser-version.ts";
import type { Db } from "../../store/db/database.ts";
import { defineService, type Runtime } from "../../store/runtime/context.ts";
import type { Job } from "../../store/runtime/jobs.ts";
import { listSegments, type StoredSegment } from "../keyword-index/sql.ts";

/** About two seconds' work, which even a hook can wait for once. */
const PASSAGES_ON_OPENING = 20_000;

/** Those of a later release are left alone, or two releases on one store would undo each other's work for ever. */
async function oldSegments(db: Db): Promise<StoredSegment[]> {
  return (await listSegments(db)).filter(({ analyser }) => analyser < ANALYSER_VERSION);
}

const passagesIn = (segments: StoredSegment[]): number => segments.reduce((sum, { passages }) => sum + passages, 0);

/** Rebuilds the segments that an older release analysed, newest first. Each is swapped in alone, so it can be resumed. */
async function renewIndex(runtime: Runtime, progress?: ProgressListener, signal?: AbortSignal): Promise<void> {
  let old = await oldSegments(runtime.db);
  const total = passagesIn(old);
  // A thread runs the code that is installed now, which after a downgrade would make old segments for ever.
  for (let tries = old.length * 2; tries > 0 && old.length > 0 && !signal?.aborted; tries--) {
    progress?.({ unit: "passages", done: Math.max(0, total - passagesIn(old)), total, detail: "updating the index" });
    const segment = old.at(-1)!;
    await (await import("./reindex.ts")).rebuild(runtime, segment.base, segment.span, [segment]);
    old = await oldSegments(runtime.db);
  }
}

const stateOf = defineService(() => ({ wasOld: false }));

/** Costs nothing unless the index was old when the store was opened. */
export async function finishRenewal(runtime: Runtime, progress: ProgressListener): Promise<void> {
  const state = stateOf(runtime);
  if (state.wasOld) await renewIndex(runtime, progress).catch(() => undefined);
  state.wasOld = false;
}

/** A store that cannot be written now still answers from its old index. */
export async function renewSmallIndex(runtime: Runtime): Promise<void> {
  const passages = passagesIn(await oldSegments(runtime.db));
  stateOf(runtime).wasOld = passages > PASSAGES_ON_OPENING;
  if (passages > 0 && passages <= PASSAGES_ON_OPENING) await renewIndex(runtime).catch(() => undefined);
}

export const renewIndexJob: Job = {
  name: "renew-index",
  every: () => 60_000,
  hasWork: async ({ db }) => (await oldSegments(db)).length > 0,
  run: (runtime, lease) => renewIndex(runtime, undefined, lease.signal),
};
