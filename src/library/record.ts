import type { Db } from "../db/database.ts";
import type { Sql } from "../db/sql.ts";
import { oneOf, sql } from "../db/sql.ts";
import { changedStates } from "../memories/table.ts";
import type { RecordKind } from "../records/kind.ts";
import { findRecords, selectRecords, updateRecords } from "../records/rows.ts";
import { undoRows } from "../records/undo.ts";
import { EVERYTHING } from "../records/visibility.ts";
import type { Context } from "../runtime/context.ts";
import type { StoredEntry } from "./entry.ts";
import { IN_NOTES } from "./entry.ts";
import { deleteCitations, listEntries } from "./sql.ts";
import { entryTable } from "./tables.ts";

const LONGEST_CHAIN = 1_000;

async function publish(context: Context, purged: string[] = []): Promise<unknown> {
  return (await import("./publish.ts")).publishLibrary(context, purged);
}

/** Whether this entry, or one that took its place in turn, still rests on its sources. */
async function stands(tx: Db, first: string | null | undefined): Promise<boolean> {
  for (let [id, step] = [first, 0]; id && step < LONGEST_CHAIN; step++) {
    if ((await listEntries(tx, EVERYTHING, { ids: [id] })).some(({ state }) => state !== "withdrawn")) return true;
    id = (await findRecords(tx, entryTable, EVERYTHING, [id]))[0]?.supersededBy;
  }
  return false;
}

/** What an entry had replaced holds again when that entry's source falls. It follows from the sources, so it is not logged. */
async function followSuccessors(tx: Db, successors: Sql, seen = new Set<string>()): Promise<void> {
  const replaced = await selectRecords(tx, entryTable, sql`t.superseded_by ${successors}`);
  for (const { id, state, supersededBy } of replaced.filter((entry) => !seen.has(entry.id) && seen.add(entry.id))) {
    const isReplaced = await stands(tx, supersededBy);
    if (isReplaced ? IN_NOTES.includes(state) : state === "superseded")
      await updateRecords(tx, entryTable, [id], { state: isReplaced ? "superseded" : "indexed" });
    await followSuccessors(tx, oneOf([id]), seen);
  }
}

export const entryRecord: RecordKind<StoredEntry> = {
  ...entryTable,
  read: async (context, id) => (await import("./read.ts")).readLibrary(context, id),
  async undo(context, changes) {
    const undone = await undoRows(context, entryTable, changes);
    for (const { target, after } of changes)
      if (after?.cited) await deleteCitations(context.db, target, after.cited as string[]);
    await publish(context);
    return undone;
  },
  async onChange(_context, tx, kind, amendments) {
    const memories = changedStates(kind, amendments);
    if (memories.length > 0)
      await followSuccessors(tx, sql`in (select derived from citations where basis = 1 and memory ${oneOf(memories)})`);
  },
  async onPurge(_context, tx, kind, records) {
    for (const { id, supersededBy } of kind.name === "library" ? records : []) {
      const patch = supersededBy
        ? { supersededBy: supersededBy as string }
        : { supersededBy: null, state: "indexed" as const };
      const replaced = await selectRecords(
        tx,
        entryTable,
        sql`t.superseded_by = ${id as string} and t.state = 'superseded'`,
      );
      await updateRecords(
        tx,
        entryTable,
        replaced.map((entry) => entry.id),
        patch,
      );
    }
    return kind.name === "library" || kind.name === "memory" ? publish : undefined;
  },
};
