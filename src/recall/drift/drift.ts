import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import { countShown } from "../../memory/memories/times-shown.ts";
import { cachedRead } from "../../store/db/read-cache.ts";
import type { Fields } from "../../store/records/kind.ts";
import { catalogueOf } from "../../store/records/kind.ts";
import type { Finding, Notice, Warnings } from "../../store/records/notice.ts";
import { findRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { type Context, defineService } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { noteKnown, unsavedKnown } from "./known.ts";
import { earliestKnown, logEnd, type Touch, touchesOf } from "./sql.ts";

/** More than this wait for the following result, so that a mass change cannot flood one. */
const NOTICES_A_RESULT = 10;
/** As a point of the change log, it is after every change. */
const TOLD = Number.MAX_SAFE_INTEGER;

interface Reader {
  /** The change log has been checked up to here. */
  checked?: number;
  /** Checks take turns, so that calls made side by side do not each bring the same warning. */
  inTurn: LimitFunction;
}

const readersOf = defineService(
  () => new LRUCache<string, Reader>({ max: 5_000, memoMethod: () => ({ inTurn: pLimit(1) }) }),
);

async function findingOf(context: Context, { kind: name, isSource, target: id }: Touch): Promise<Finding> {
  const kind = (await catalogueOf(context)).kinds.find((one) => one.name === name);
  if (!kind || kind.drift) return kind?.drift?.(context, id, Boolean(isSource)) ?? {};
  const [record] = await findRecords<Fields>(context.db, kind, EVERYTHING, [id], "heads");
  if (!record) return { notice: { id, kind: name, change: "purged" } };
  return record.state === "withdrawn" ? { notice: { id, kind: name, change: "retracted" } } : {};
}

async function check(context: Context, reader: Reader, through: number): Promise<Notice[]> {
  const { db, caller } = context;
  const unsaved = unsavedKnown(context);
  reader.checked ??= Math.min(through, (await earliestKnown(db, caller.connection)) ?? through, ...unsaved.values());
  if (reader.checked >= through) return [];
  const touched = new Map<string, Touch & { first: number }>();
  for (const touch of await touchesOf(db, caller.connection, [...unsaved.keys()], reader.checked, through)) {
    const isOutranked = touch.isSource && touched.has(touch.target);
    if (!isOutranked && touch.seq > (unsaved.get(touch.target) ?? touch.shownAt!))
      touched.set(touch.target, { ...touch, first: touched.get(touch.target)?.first ?? touch.seq });
  }
  const notices: Notice[] = [];
  for (const touch of touched.values()) {
    const { target, agent, time, batch, ownBatch, first } = touch;
    if (notices.length === NOTICES_A_RESULT) {
      reader.checked = first - 1;
      return notices;
    }
    const { notice, successor } = await findingOf(context, touch);
    noteKnown(context, [target], notice || successor ? TOLD : through);
    if (successor) noteKnown(context, [successor], through);
    if (notice && ownBatch === null && !unsaved.has(batch)) notices.push({ ...notice, by: agent, time: isoTime(time) });
  }
  reader.checked = through;
  return notices;
}

export interface Watch<Output> {
  /** Only a tool's result carries warnings: other operations run inside commands that would drop them. */
  warns: boolean;
  writes: boolean;
  shown(output: Output): string[];
}

/** Runs an operation, notes what it showed, and adds what has changed of all that its connection was shown before. */
export async function watchingDrift<Output extends object>(
  context: Context,
  { warns, writes, shown }: Watch<Output>,
  run: () => Promise<Output>,
): Promise<Output & Warnings> {
  // Read first: a change made while the operation runs may be missing from its result.
  const { seq, altered } = await cachedRead(context.db, logEnd);
  const output = await run();
  const reader = readersOf(context).memo(context.caller.connection);
  if (reader.checked !== undefined && reader.checked >= altered) reader.checked = Math.max(reader.checked, seq);
  const notices = warns && reader.checked !== seq ? await reader.inTurn(check, context, reader, seq) : [];
  const ids = shown(output);
  // Its own batches are noted too, as a connection needs no warning of what it did itself.
  noteKnown(context, writes ? [...ids, context.batch.id] : ids, seq);
  // Being injected at wake-up is not being asked for.
  if (!writes && context.batch.operation !== "wake_up") countShown(context, ids);
  if (reader.checked !== undefined && reader.checked > seq) reader.checked = seq;
  return notices.length > 0 ? { ...output, notices } : output;
}
