import pLimit from "p-limit";
import type { Db } from "../db/database.ts";
import { defineService, type Runtime } from "./context.ts";

const FLUSH_MS = 2_000;
const MOST_UNSAVED = 20_000;

export type Save<Row> = (tx: Db, rows: Row[], runtime: Runtime) => Promise<unknown>;

/** Holds what reads have to note, and saves it in batches, so that a read never waits for the write lock. */
class WriteBehind {
  readonly #runtime: Runtime;
  readonly #unsaved = new Map<Save<never>, Map<string, unknown>>();
  readonly #queue = pLimit(1);
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** A later row with the same key takes the earlier one's place. */
  add<Row>(save: Save<Row>, key: string, row: Row): void {
    const rows = this.#unsaved.get(save) ?? new Map();
    if (rows.size < MOST_UNSAVED) this.#unsaved.set(save, rows.set(key, row));
    this.#schedule();
  }

  unsaved<Row>(save: Save<Row>): Row[] {
    return [...(this.#unsaved.get(save)?.values() ?? [])] as Row[];
  }

  /** Saves now what would be saved within seconds, unless another writer holds the store. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#queue(() => this.#save());
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.flush();
  }

  #schedule(): void {
    if (!this.#isClosed) this.#timer ??= setTimeout(() => void this.flush(), FLUSH_MS).unref();
  }

  async #save(): Promise<void> {
    const due = [...this.#unsaved].flatMap(([save, rows]) =>
      rows.size > 0 ? { save, rows, taken: new Map(rows) } : [],
    );
    if (due.length === 0) return;
    const saving = this.#runtime.db.tryWrite(async (tx) => {
      for (const { save, taken } of due) await save(tx, [...taken.values()] as never[], this.#runtime);
    });
    // A store that is busy, full or read-only still answers, from what is held here.
    if (!(await saving.catch(() => false))) return this.#schedule();
    for (const { rows, taken } of due) for (const [key, row] of taken) if (rows.get(key) === row) rows.delete(key);
  }
}

export const writeBehindOf = defineService(
  (runtime) => new WriteBehind(runtime),
  (buffer) => buffer.close(),
);
