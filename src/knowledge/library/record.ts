import { listHeads } from "../../memory/memories/sql.ts";
import { changedStates } from "../../memory/memories/table.ts";
import type { Db } from "../../store/db/database.ts";
import type { Sql } from "../../store/db/sql.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import { findRecords, selectRecords, updateRecords } from "../../store/records/rows.ts";
import { undoRows } from "../../store/records/undo.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Amendment } from "../../store/records/write.ts";
import { afterwards } from "../../store/runtime/afterwards.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { StoredEntry } from "./entry.ts";
import { IN_NOTES } from "./entry.ts";
import { deleteCitations, forgetPurged, listEntries, unfileEntries } from "./sql.ts";
import { entryTable } from "./tables.ts";

const LONGEST_CHAIN = 1_000;

async function publish(context: Context, purged: string[] = []): Promise<unknown> {
  return (await import("./publish.ts")).publishLibrary(context, purged);
}

async function follow(context: Context, ids: string[]): Promise<void> {
  await (await import("./follow.ts")).followChanged(context, ids);
}

/** Whether this entry or note, or an entry that took its place in turn, still rests on its sources. */
async function stands(tx: Db, first: string | null | undefined): Promise<boolean> {
  for (let [id, step] = [first, 0]; id && step < LONGEST_CHAIN; step++) {
    if ((await listEntries(tx, EVERYTHING, { ids: [id] })).some(({ state }) => state !== "withdrawn")) return true;
    if ((await listHeads(tx, EVERYTHING, { ids: [id], states: ["active", "superseded"] })).length > 0) return true;
    id = (await findRecords(tx, entryTable, EVERYTHING, [id]))[0]?.supersededBy;
  }
  return false;
}

/** What an entry had replaced holds again when that entry's source falls. It follows from the sources, so it is not logged. */
async function followSuccessors(tx: Db, successors: Sql, seen = new Set<string>()): Promise<void> {
  const replaced = await selectRecords(tx, entryTable, sql`t.superseded_by ${successors}`);
  for (const { id, state, supersededBy, doubt } of replaced.filter(
    (entry) => !seen.has(entry.id) && seen.add(entry.id),
  )) {
    const isReplaced = await stands(tx, supersededBy);
    if (isReplaced ? IN_NOTES.includes(state) : state === "superseded")
      await updateRecords(tx, entryTable, [id], { state: isReplaced ? "superseded" : doubt ? "held" : "indexed" });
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
  async onChange(context, tx, kind, amendments) {
    const idsOf = (some: Amendment[]): string[] => some.map(({ record }) => record.id as string);
    // Another store's change brings along what followed from it there, and a sleep follows its own.
    const own = context.batch.operation === "sleep" ? [] : amendments.filter(({ action }) => action !== "import");
    const turned = own.filter(({ patch }) => ["state", "private", "validTo"].some((name) => name in patch));
    if (turned.length > 0 && ["memory", "library", "fact"].includes(kind.name))
      afterwards(context, follow, idsOf(turned));
    if (kind.name === "library")
      await unfileEntries(
        tx,
        idsOf(amendments.filter(({ action, patch }) => action === "import" || "project" in patch)),
      );
    const memories = changedStates(kind, amendments);
    if (memories.length === 0) return;
    await followSuccessors(tx, sql`in (select derived from citations where basis = 1 and memory ${oneOf(memories)})`);
    await followSuccessors(tx, oneOf(memories));
  },
  async onPurge(_context, tx, kind, records) {
    if (kind.name !== "library" && kind.name !== "memory") return undefined;
    await forgetPurged(
      tx,
      records.map(({ id }) => id as string),
    );
    const next = new Map(records.map(({ id, supersededBy }) => [id as string, supersededBy as string | null]));
    const replaced = sql`t.superseded_by ${oneOf([...next.keys()])} and t.state = 'superseded'`;
    for (const { id, supersededBy: purged, doubt } of await selectRecords(tx, entryTable, replaced)) {
      const supersededBy = (kind.name === "library" && next.get(purged!)) || null;
      await updateRecords(tx, entryTable, [id], {
        supersededBy,
        ...(!supersededBy && { state: doubt ? "held" : "indexed" }),
      });
    }
    return publish;
  },
};
