import { derivedId } from "../../base/ids.ts";
import { fold } from "../../base/text/fold.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import type { Db } from "../../store/db/database.ts";
import { addRecords, amend } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type Citation, datingOf, type Entry, type StoredEntry } from "./entry.ts";
import { type EntryPatch, insertCitations } from "./sql.ts";
import { entryTable } from "./tables.ts";

/** The same for texts that differ only in spacing, case, script or the final stop. */
export function digestOf(text: string): string {
  return derivedId(
    "",
    fold(text)
      .replace(/\s/g, "")
      .replace(/[.。!]+$/, ""),
  );
}

export function citationOf(memory: MemoryHead): Citation {
  const { id, conversation, project, agent } = memory;
  return { memory: id, basis: true, occasion: conversation ?? id, project, agent, ...datingOf(memory) };
}

export async function addEntry(context: Context, tx: Db, { sources, ...entry }: Entry, shared: boolean): Promise<void> {
  await addRecords(context, tx, entryTable, [
    { ...entry, agent: "sleep", private: false, shared, digest: digestOf(entry.text) },
  ]);
  await insertCitations(tx, entry.id, sources);
}

/** `cited` are memories that say the same again. */
export async function changeEntry(
  context: Context,
  tx: Db,
  entry: Entry,
  action: string,
  patch: EntryPatch,
  cited: string[] = [],
): Promise<void> {
  await insertCitations(
    tx,
    entry.id,
    cited.map((memory) => ({ memory, basis: false })),
  );
  await amend<StoredEntry>(context, tx, entryTable, [
    { record: entry, action, patch, details: cited.length > 0 ? { cited } : undefined },
  ]);
}
