import type { Db } from "../db/database.ts";
import type { Memory, MemoryHead } from "../memories/memory.ts";
import type { Context } from "../runtime/context.ts";
import type { LoggedChange } from "./change.ts";

export interface Readable {
  id: string;
  kind: string;
  text: string;
  /** The memory that holds this text, where there is one. */
  memory?: Memory;
}

/** What `get`, `undo` and purge need to know about one kind of stored thing. */
export interface RecordKind {
  /** The `kind` of its entries in the change log. */
  name: string;
  /** Undefined when the id is not one of this kind that the caller may see. */
  read?(context: Context, id: string): Promise<Readable | undefined>;
  /** Reverses changes, given newest first, and logs that. Returns how many it reversed; it skips those overtaken since. */
  undo?(context: Context, changes: LoggedChange[]): Promise<number>;
  /** Removes for good whatever was derived from these memories. It runs before they are deleted, and may run twice. */
  purge?(context: Context, memories: Memory[], purgeToo: (derived: MemoryHead[]) => Promise<unknown>): Promise<void>;
}

/** Puts back the values that each change replaced, where the record still holds those that it wrote. */
export function undoing<Stored extends object>(
  load: (tx: Db, id: string) => Promise<Stored[]>,
  revert: (context: Context, tx: Db, record: Stored, values: Partial<Stored>) => Promise<unknown>,
): RecordKind["undo"] {
  return (context, changes) =>
    context.db.write(async (tx) => {
      let undone = 0;
      for (const { target, action, before, after } of changes) {
        const [from, to] = action === "add" ? [{ state: "active" }, { state: "withdrawn" }] : [after, before];
        const [record] = await load(tx, target);
        if (!record || !from || !to) continue;
        const stands = Object.entries(from).every(
          ([field, value]) => JSON.stringify(record[field as keyof Stored]) === JSON.stringify(value),
        );
        if (!stands) continue;
        await revert(context, tx, record, to as Partial<Stored>);
        undone += 1;
      }
      return undone;
    });
}
