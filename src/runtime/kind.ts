import type { LoggedChange } from "../model/change.ts";
import type { Memory, MemoryHead } from "../model/memory.ts";
import type { Context } from "./context.ts";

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
