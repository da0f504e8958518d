import type { ProgressListener } from "../../base/progress.ts";
import { ANALYSER_VERSION } from "../../base/text/analyser-version.ts";
import type { Db } from "../../store/db/database.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { type IndexedPassage, PASSAGES_A_BUILD } from "../keyword-index/build.ts";
import { indexerOf } from "../keyword-index/indexer.ts";
import type { PlacedSegment } from "../keyword-index/merge.ts";
import type { StoredSegment } from "../keyword-index/sql.ts";
import { listSegments } from "../keyword-index/sql.ts";
import { settleIndex } from "../keyword-index/upkeep.ts";
import { mergeRun, postingsIn, replaceSegments } from "../keyword-index/write.ts";
import { rebuildCounts } from "./counts.ts";
import { countPassages, lastPassage, passageNumsBetween, passagesBetween } from "./passages.ts";
import { hasFailed } from "./steps.ts";

const PASSAGES_A_GAP = 30_000;

/** False when another process replaced `old` first. */
export async function rebuild(runtime: Runtime, base: number, span: number, old: StoredSegment[]): Promise<boolean> {
  const parts: PlacedSegment[] = [];
  for (let from = base; from < base + span; from += PASSAGES_A_BUILD) {
    const to = Math.min(base + span, from + PASSAGES_A_BUILD);
    const row = new Array<IndexedPassage | undefined>(to - from).fill(undefined);
    for (const { num, text, heading, memory } of await passagesBetween(runtime.db, from, to)) {
      const { kind, title, tags, speaker, conversation, project, time } = memory;
      const indexed = { kind, title, tags, speaker, conversation, project, time };
      row[num - from] = { text, heading, memory: { ...indexed, hasFailed: hasFailed(memory) } };
    }
    parts.push({ ...(await indexerOf(runtime).run("build", row, row.length * 300)), base: from });
  }
  const segment = await indexerOf(runtime).run("merge", parts, postingsIn(parts));
  return replaceSegments(runtime, base, segment, old);
}

/** Rewrites each segment that holds a deleted passage or one of `changed`, so that none of its old terms is left. */
export async function rebuildStale(runtime: Runtime, changed: number[]): Promise<void> {
  for (let left = changed; ; ) {
    let stale: StoredSegment | undefined;
    const isIn = ({ base, span }: StoredSegment, num: number): boolean => num >= base && num < base + span;
    for (const segment of await listSegments(runtime.db)) {
      const { base, span, passages } = segment;
      if (left.some((num) => isIn(segment, num)) || (await countPassages(runtime.db, base, base + span)) !== passages)
        stale ??= segment;
    }
    if (!stale) return;
    const kept = new Set(await passageNumsBetween(runtime.db, stale.base, stale.base + stale.span));
    // Leaving out postings is many times quicker than analysing the text again.
    if (kept.size < stale.passages && !left.some((num) => isIn(stale, num))) await mergeRun(runtime, [stale], kept);
    else if (await rebuild(runtime, stale.base, stale.span, [stale])) left = left.filter((num) => !isIn(stale, num));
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
  await rebuildCounts(runtime.db);
  return countPassages(runtime.db);
}

/** The passages that no current segment covers. Unlike `indexGap`, it takes no longer in a large store. */
export function unindexedPassages(db: Db): Promise<number> {
  const measure = async (from: Db): Promise<number> => {
    const current = (await listSegments(from)).filter((segment) => segment.analyser === ANALYSER_VERSION);
    let [count, covered] = [0, 1];
    for (const { base, span } of current) {
      if (base > covered) count += await countPassages(from, covered, base);
      covered = base + span;
    }
    return count + (await countPassages(from, covered));
  };
  return measure(db).then((gap) => gap && db.write(measure));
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
