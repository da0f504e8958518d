import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { HaimaError } from "../../base/errors.ts";
import { retryWhileHeld } from "../../base/held-file.ts";
import type { Database } from "../db/database.ts";
import { openInnerDatabase } from "../db/open.ts";
import { releaseClosedFiles } from "../db/sqlite/driver.ts";
import { catalogueOf, useCatalogue } from "../records/kind.ts";
import { closeRuntime, defineService, outerOf, type Runtime } from "../runtime/context.ts";
import { configStamp } from "../settings/home.ts";
import type { Config } from "../settings/settings.ts";
import { isStoreName, listEndUsers, noteWrite, register, standingOf, storeOf } from "./registry.ts";

// An end user has a whole store: tables, keyword index, vault and caches. Code that is handed that store cannot reach
// another's, so no query needs a condition for it, and none can forget one.

const MOST_OPEN = 64;
const IDLE_MS = 60_000;
/** A user's writes are noted in the outer store this often at most, so upkeep looks again after it has passed. */
export const NOTED_EVERY_MS = 30_000;

export function homeOfEndUser({ home }: Config, name: string): string {
  return join(home, "users", name);
}

/** The names of the end users that have a folder on this machine. */
export function foldersOfEndUsers(config: Config): string[] {
  const folder = homeOfEndUser(config, "");
  return existsSync(folder) ? readdirSync(folder).filter(isStoreName) : [];
}

/** With those that only a folder tells of, as after the outer store was damaged. */
export async function allEndUsers({ db, config }: Pick<Runtime, "db" | "config">): Promise<string[]> {
  return [...new Set([...(await listEndUsers(db)).map(({ name }) => name), ...foldersOfEndUsers(config)])];
}

/** The outer store's settings, without what is its owner's: vaults, folders to read, and whom to tell of a sleep. */
function settingsFor(outer: Config, name: string, current?: Config): Config {
  const home = homeOfEndUser(outer, name);
  const notify = { ...outer.sleep.notify, webhook: undefined, telegram_token: undefined };
  return {
    ...outer,
    home,
    endUser: { name, dataFolder: outer.home },
    vault: current?.vault ?? { path: undefined, attached: [] },
    sleep: { ...outer.sleep, notify },
    loaded: current?.loaded ?? { ...outer.loaded, stamp: configStamp(home) },
  };
}

export function openDatabaseOf(db: Database, config: Config, name: string): Promise<Database> {
  const home = homeOfEndUser(config, name);
  mkdirSync(join(home, "Ocean"), { recursive: true, mode: 0o700 });
  return openInnerDatabase(db, home, name);
}

interface Held {
  stamp: string;
  runtime: Promise<Runtime>;
  /** The work that is under way in it. */
  uses: Set<Promise<unknown>>;
  usedAt: number;
  notedAt?: number;
}

/** The end users' stores that this process has open, the least recently used first. */
class Stores {
  /** What is done to any store when it is opened. */
  prepare: (runtime: Runtime) => Promise<unknown> = async () => undefined;
  readonly #outer: Runtime;
  readonly #held = new Map<string, Held>();
  readonly #closing = new Map<Promise<unknown>, string>();
  #sweep: NodeJS.Timeout | undefined;

  constructor(outer: Runtime) {
    this.#outer = outer;
  }

  async #open(name: string): Promise<Runtime> {
    const outer = this.#outer;
    await this.#closed(name);
    const db = await openDatabaseOf(outer.db, outer.config, name);
    const runtime: Runtime = { config: settingsFor(outer.config, name), db, now: outer.now, services: new Map() };
    outerOf(runtime).runtime = outer;
    useCatalogue(runtime, () => catalogueOf(outer));
    await this.prepare(runtime).catch((error) => closeRuntime(runtime).then(() => Promise.reject(error)));
    return runtime;
  }

  #closed(name?: string): Promise<unknown> {
    return Promise.all([...this.#closing].flatMap(([closing, own]) => (own === (name ?? own) ? closing : [])));
  }

  /** Closes it once the work under way has ended. */
  close(name: string): Promise<unknown> {
    const held = this.#held.get(name);
    if (held && this.#held.delete(name)) {
      const closing: Promise<unknown> = Promise.allSettled(held.uses)
        .then(async () => closeRuntime(await held.runtime))
        .catch(() => undefined)
        .finally(() => this.#closing.delete(closing));
      this.#closing.set(closing, name);
    }
    return this.#closed(name);
  }

  #closeUnused(): void {
    for (const [name, { uses, usedAt }] of this.#held) {
      if (this.#held.size <= MOST_OPEN && performance.now() - usedAt < IDLE_MS) return;
      if (uses.size === 0) void this.close(name);
    }
  }

  use<Result>(name: string, stamp: string, work: (runtime: Runtime, held: Held) => Promise<Result>): Promise<Result> {
    if (this.#held.get(name)?.stamp !== stamp) void this.close(name);
    const held = this.#held.get(name) ?? { stamp, runtime: this.#open(name), uses: new Set(), usedAt: 0 };
    this.#held.delete(name);
    this.#held.set(name, Object.assign(held, { usedAt: performance.now() }));
    const using: Promise<Result> = held.runtime
      .then(
        (runtime) => {
          Object.assign(runtime.config, settingsFor(this.#outer.config, name, runtime.config));
          return work(runtime, held);
        },
        (error) => {
          if (this.#held.get(name) === held) this.#held.delete(name);
          throw error;
        },
      )
      .finally(() => {
        held.uses.delete(using);
        // Closing waits for the disk, which this caller need not.
        setImmediate(() => this.#closeUnused()).unref();
      });
    held.uses.add(using);
    // A loop of calls on SQLite may never give the event loop a turn.
    if (this.#held.size > 2 * MOST_OPEN) this.#closeUnused();
    this.#sweep ??= setInterval(() => this.#closeUnused(), IDLE_MS).unref();
    return using;
  }

  async closeAll(): Promise<void> {
    clearInterval(this.#sweep);
    for (const name of this.#held.keys()) void this.close(name);
    await this.#closed();
  }
}

export const storesOf = defineService(
  (runtime) => new Stores(runtime),
  (stores) => stores.closeAll(),
);

/** Deletes an end user's tables and folder. */
export async function dropStore(outer: Runtime, name: string): Promise<void> {
  await storesOf(outer).close(name);
  await outer.db.dropInner?.(name);
  const remove = (): Promise<void> => rm(homeOfEndUser(outer.config, name), { recursive: true, force: true });
  // Windows deletes no file that is open.
  await remove().catch(() => releaseClosedFiles().then(() => retryWhileHeld(remove)));
}

type Work<Result> = (runtime: Runtime) => Promise<Result>;

function wasErased(): HaimaError {
  return new HaimaError(
    "CONFLICT",
    "This end user was erased meanwhile.",
    "Nothing was kept. Try again to start afresh.",
  );
}

async function enter<Result>(
  outer: Runtime,
  name: string,
  known: string | null,
  writes: boolean,
  work: Work<Result>,
): Promise<Result> {
  const stamp = known ?? (await register(outer.db, name));
  if (!stamp) throw wasErased();
  const note = async (held: Held): Promise<void> => {
    const now = Math.round(outer.now());
    if (!writes || Math.abs(now - (held.notedAt ?? Infinity)) < NOTED_EVERY_MS) return;
    await noteWrite(outer.db, name, now, now + NOTED_EVERY_MS);
    held.notedAt = now;
  };
  const [outcome] = await Promise.allSettled([
    storesOf(outer).use(name, stamp, async (runtime, held) => {
      await note(held);
      return work(runtime).finally(() => note(held));
    }),
  ]);
  // Another process may have erased the user while this one still wrote to their folder.
  if ((await standingOf(outer.db, name)).isErased) throw await dropStore(outer, name).then(wasErased);
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}

/** Runs `work` in the store of the end user with this id. `writes` makes it due for sleep and sync. */
export async function asEndUser<Result>(
  outer: Runtime,
  user: string,
  writes: boolean,
  work: Work<Result>,
): Promise<Result> {
  const { name, stamp } = await storeOf(outer.db, user);
  return enter(outer, name, stamp, writes, work);
}

/** The same by the store's name, for upkeep, which knows no id. Undefined for one that was erased. */
export async function inStoreNamed<Result>(
  outer: Runtime,
  name: string,
  work: Work<Result>,
): Promise<Result | undefined> {
  try {
    const { stamp, isErased } = await standingOf(outer.db, name);
    return isErased ? undefined : await enter(outer, name, stamp, false, work);
  } catch (error) {
    if ((await standingOf(outer.db, name)).isErased) return undefined;
    throw error;
  }
}
