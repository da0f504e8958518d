import { derivedId } from "../base/ids.ts";
import type { Db } from "../db/database.ts";
import type { MemoryHead } from "../memories/memory.ts";
import type { LoggedChange } from "../records/change.ts";
import { logChanges } from "../records/log.ts";
import type { Context } from "../runtime/context.ts";
import { fold } from "../text/fold.ts";
import type { Citation, Entry } from "./entry.ts";
import { deleteCitations, type EntryPatch, insertCitations, insertEntry, listEntries, patchEntry } from "./sql.ts";

/** Its entries in the change log hold states and ids, and never text. */
export const LIBRARY_KIND = "library";

/** The same for texts that differ only in spacing, case, script or the final stop. */
export function digestOf(text: string): string {
  return derivedId(
    "",
    fold(text)
      .replace(/\s/g, "")
      .replace(/[.。!]+$/, ""),
  );
}

export function citationOf({ id, conversation, time }: MemoryHead): Citation {
  return { memory: id, basis: true, occasion: conversation ?? id, time };
}

export async function addEntry(context: Context, tx: Db, entry: Entry, shared: boolean): Promise<void> {
  await insertEntry(tx, entry, digestOf(entry.text), shared);
  await logChanges(tx, context.batch, [
    {
      kind: LIBRARY_KIND,
      target: entry.id,
      action: "add",
      before: { state: "withdrawn" },
      after: { state: entry.state },
    },
  ]);
}

/** The one way to change an entry. `cited` are memories that say the same again. */
export async function changeEntry(
  context: Context,
  tx: Db,
  entry: Entry,
  action: string,
  patch: EntryPatch,
  cited: string[] = [],
): Promise<void> {
  const before = Object.fromEntries(Object.keys(patch).map((field) => [field, entry[field as keyof EntryPatch]]));
  await patchEntry(tx, entry.id, patch);
  await insertCitations(
    tx,
    entry.id,
    cited.map((memory) => ({ memory, basis: false })),
  );
  const after = cited.length > 0 ? { ...patch, cited } : patch;
  await logChanges(tx, context.batch, [{ kind: LIBRARY_KIND, target: entry.id, action, before, after }]);
}

export function undoEntryChanges(context: Context, changes: LoggedChange[]): Promise<number> {
  return context.db.write(async (tx) => {
    let undone = 0;
    for (const { target, action, before, after } of changes) {
      const [entry] = await listEntries(tx, null, { ids: [target], unfounded: true });
      if (!entry || !before || !after) continue;
      // Upkeep may have moved a new entry since; it is still the one that this batch added.
      const isOvertaken =
        action === "add" ? entry.state === "withdrawn" : "state" in after && after.state !== entry.state;
      if (isOvertaken) continue;
      await deleteCitations(tx, target, (after.cited as string[] | undefined) ?? []);
      await changeEntry(context, tx, entry, "undo", before);
      undone += 1;
    }
    return undone;
  });
}
