import type { Context } from "../runtime/context.ts";
import { BATCH, markUndone } from "./batches.ts";
import type { Fields, RecordKind } from "./kind.ts";
import { catalogueOf, idOf } from "./kind.ts";
import type { LoggedChange } from "./log.ts";
import { fetchTexts, listChanges } from "./log.ts";
import { findRecords } from "./rows.ts";
import { HIDDEN } from "./scope.ts";
import { EVERYTHING, REPLICA } from "./visibility.ts";
import type { Amendment } from "./write.ts";
import { amend, isSame, RECORDS_A_TRANSACTION } from "./write.ts";

/** Whether a change hid its record or, for `before`, brought it back from hiding. */
export function isHiding(change: LoggedChange, side: "before" | "after" = "after"): boolean {
  if (change.kind === "page") return change.action === (side === "after" ? "deleted" : "created");
  return HIDDEN.includes(change[side]?.state as string);
}

/**
 * Taking back an import or a sync is no act on the record, so the other store's version wins again the next time.
 * Bringing back what a sync had hidden takes nothing from anyone: it is a change like any other, and travels.
 */
export function clocksOfUndo(change: LoggedChange): LoggedChange["merged"] {
  const { merged, agent } = change;
  return merged && !(agent === REPLICA.agent && isHiding(change)) ? [merged[1], merged[0]] : undefined;
}

/** Writes back the values that each change replaced, where the record still holds those that it wrote. */
export function undoRows(context: Context, kind: RecordKind, changes: LoggedChange[]): Promise<number> {
  return context.db.write(async (tx) => {
    const found = await findRecords<Fields>(
      tx,
      kind,
      EVERYTHING,
      changes.map(({ target }) => target),
      "heads",
    );
    const records = new Map(found.map((record) => [idOf(kind, record), record]));
    const amendments: Amendment[] = [];
    await fetchTexts(tx, changes);
    for (const change of changes) {
      const { target, action, before, after = {} } = change;
      const record = records.get(target);
      const patch = action === "add" ? kind.absent : before;
      if (!record || !patch) continue;
      const stands =
        action === "add"
          ? Object.keys(patch).some((name) => !isSame(record[name], patch[name]))
          : Object.keys(patch).every((name) => isSame(record[name], after[name]));
      if (!stands) continue;
      amendments.push({ record, action: "undo", patch, note: "undone", merged: clocksOfUndo(change) });
      records.set(target, { ...record, ...patch });
    }
    return amend(context, tx, kind, amendments);
  });
}

/** Returns how many changes it reversed. With none, the batch is not marked as undone. */
export async function undoBatch(
  context: Context,
  batch: string,
  isWanted: (change: LoggedChange) => boolean = () => true,
): Promise<number> {
  const { kinds } = await catalogueOf(context);
  const marks: LoggedChange[] = [];
  let undone = 0;
  for (let before: number | undefined; ; ) {
    const changes: LoggedChange[] = await listChanges(context.db, { batch, before }, "newest", RECORDS_A_TRANSACTION);
    if (changes.length === 0) break;
    const end = changes.findIndex(({ kind }) => kind !== changes[0]!.kind);
    const alike = end < 0 ? changes : changes.slice(0, end);
    const kind = kinds.find(({ name }) => name === alike[0]!.kind);
    const wanted = alike.filter(isWanted);
    if (kind) undone += await (kind.undo ? kind.undo(context, wanted) : undoRows(context, kind, wanted));
    marks.push(...alike.filter(({ kind, action }) => kind === BATCH && action === "undo"));
    before = alike.at(-1)!.seq;
    context.progress({ unit: "changes", done: undone });
  }
  if (undone === 0) return 0;
  await context.db.write(async (tx) => {
    for (const { target, after } of marks) await markUndone(tx, context.batch, target, !after?.undone);
    await markUndone(tx, context.batch, batch, true);
  });
  return undone;
}
