import { derivedId } from "../../base/ids.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import { versionsOf } from "../../memory/memories/sql.ts";
import type { Db } from "../../store/db/database.ts";
import { conversationOf } from "./identity.ts";
import type { UploadedFile, UploadedRecord } from "./upload.ts";

/** The stored messages and steps that a record says were rewound. A fork's rewinding leaves its parent alone. */
export async function rewoundBy(db: Db, record: UploadedRecord, owner: string): Promise<MemoryHead[]> {
  if (record.kind !== "conversation" || !record.undone || !record.key) return [];
  const own = conversationOf(owner, record.key);
  const versions = await versionsOf(
    db,
    record.undone.map((key) => derivedId("", owner, key)),
  );
  return versions.filter(({ state, conversation }) => state === "active" && conversation === own);
}

/** What a fork repeats of its parent counts only where the parent's own log has not told it. */
export async function withoutRepeated(
  db: Db,
  record: UploadedRecord,
  owner: string,
  files: UploadedFile[],
): Promise<UploadedRecord> {
  if (record.kind !== "conversation" || !record.inherited) return record;
  const told = new Set(
    files
      .flatMap(({ records }) => records)
      .flatMap((one) =>
        one.kind === "conversation" && !one.inherited
          ? [...one.messages.map(({ key }) => key), ...(one.undone ?? [])]
          : [],
      ),
  );
  const originOf = ({ key }: { key?: string }): string => derivedId("", owner, key);
  const stored = new Set((await versionsOf(db, record.messages.map(originOf))).map(({ origin }) => origin));
  return { ...record, messages: record.messages.filter((one) => !told.has(one.key) && !stored.has(originOf(one))) };
}
