import { LRUCache } from "lru-cache";
import type { LimitFunction } from "p-limit";
import pLimit from "p-limit";
import { markSeen } from "../../knowledge/agents/sql.ts";
import { addTimesShown, type TimesShown } from "../../memory/memories/times-shown.ts";
import { type Context, defineService, type Runtime } from "../../store/runtime/context.ts";
import { dropShowingsBefore, saveShowings } from "./sql.ts";

const FLUSH_MS = 2_000;
const KEPT_MS = 30 * 86_400_000;
const MOST_CONNECTIONS = 5_000;
const MOST_UNSAVED = 20_000;

export interface Reader {
  /** By id, the point of the change log at which it was shown. */
  unsaved: Map<string, number>;
  /** The change log has been checked up to here. */
  checked: number | undefined;
  /** Checks take turns, so that calls made side by side do not each bring the same warning. */
  inTurn: LimitFunction;
}

/** What results showed, held in memory and saved in batches, so that a read never waits for the write lock. */
class ShownLog {
  readonly #runtime: Runtime;
  readonly #readers = new LRUCache<string, Reader>({ max: MOST_CONNECTIONS });
  readonly #uses = new Map<string, TimesShown>();
  readonly #agents = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  readonly #queue = pLimit(1);
  #isClosed = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  readerOf(connection: string): Reader {
    const reader = this.#readers.get(connection) ?? { unsaved: new Map(), checked: undefined, inTurn: pLimit(1) };
    this.#readers.set(connection, reader);
    return reader;
  }

  note({ caller }: Context, ids: string[], seq: number): void {
    const { unsaved } = this.readerOf(caller.connection);
    for (const id of ids) if (unsaved.size < MOST_UNSAVED) unsaved.set(id, seq);
    this.#agents.add(caller.agent);
    if (ids.length > 0) this.#schedule();
  }

  count(ids: string[], time: number): void {
    for (const id of new Set(ids)) this.#uses.set(id, { count: (this.#uses.get(id)?.count ?? 0) + 1, time });
  }

  #schedule(): void {
    if (!this.#isClosed) this.#timer ??= setTimeout(() => void this.flush(), FLUSH_MS).unref();
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#queue(() => this.#save());
  }

  async #save(): Promise<void> {
    const { db, now } = this.#runtime;
    const time = now();
    const showings = [...this.#readers.entries()].flatMap(([connection, { unsaved }]) =>
      [...unsaved].map(([target, seq]) => ({ connection, target, seq, time })),
    );
    if (showings.length === 0) return;
    const uses = new Map(this.#uses);
    const saving = db.tryWrite(async (tx) => {
      await saveShowings(tx, showings);
      await dropShowingsBefore(tx, time - KEPT_MS);
      await addTimesShown(tx, uses);
      await markSeen(tx, [...this.#agents], time);
      this.#agents.clear();
    });
    // A store that is busy, full or read-only still answers reads, and warnings go on from memory.
    if (!(await saving.catch(() => false))) return this.#schedule();
    for (const { connection, target, seq } of showings) {
      const unsaved = this.#readers.peek(connection)?.unsaved;
      if (unsaved?.get(target) === seq) unsaved.delete(target);
    }
    for (const [id, saved] of uses) {
      const use = this.#uses.get(id)!;
      if (use === saved) this.#uses.delete(id);
      else use.count -= saved.count;
    }
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.flush();
  }
}

export const shownLogOf = defineService(
  (runtime) => new ShownLog(runtime),
  (shownLog) => shownLog.close(),
);

/** Saves now what would be saved within seconds, unless another writer holds the store. */
export function flushShown(runtime: Runtime): Promise<void> {
  return shownLogOf(runtime).flush();
}
