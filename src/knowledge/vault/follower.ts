import { type FSWatcher, watch } from "node:fs";
import pLimit from "p-limit";
import { messageOf } from "../../base/errors.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { compare } from "./compare.ts";
import { isIgnored } from "./files.ts";
import { holdsVault } from "./lease.ts";
import { listQueue } from "./vault-sql.ts";
import { fileOf, upkeepContext, type Vault } from "./vaults.ts";

/** Network drives and some containers report no changes, so a watched vault is still scanned this often. */
const RESCAN_MS = 60_000;
const UNWATCHED_RESCAN_MS = 2_000;
const MOST_PATHS = 200;

/**
 * Keeps one vault's index current in this process. A command that runs once scans the folder once. From its second
 * use a process watches the folders, and then a use with nothing changed costs no look at the disk or the store.
 */
export class Follower {
  readonly vault: Vault;
  /** Why the last attempt failed. */
  error: string | undefined;
  /** What a person should know, such as a file that cannot be read. */
  warnings: string[] = [];
  readonly #runtime: Runtime;
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #dirty = new Set([""]);
  #hasLooked = false;
  #rescanAt = 0;
  #isClosed = false;
  readonly #queue = pLimit(1);

  constructor(runtime: Runtime, vault: Vault) {
    this.#runtime = runtime;
    this.vault = vault;
  }

  get hasChanges(): boolean {
    return this.#dirty.size > 0 || performance.now() >= this.#rescanAt;
  }

  rescanWithin(ms: number): void {
    this.#rescanAt = Math.min(this.#rescanAt, performance.now() + ms);
  }

  #watch = (folder: string): void => {
    if (this.#isClosed) return;
    const notice = (name: string | null): void => {
      const path = [folder, name].filter(Boolean).join("/");
      if (!isIgnored(this.vault, path)) this.#dirty.add(this.#dirty.size < MOST_PATHS ? path : "");
      // A folder that is deleted or renamed is reported under its own name, as if it were its own child.
      if (name && fileOf(this.vault, folder).endsWith(name)) this.#dirty.add(folder);
    };
    const previous = this.#watchers.get(folder);
    try {
      const watcher = watch(fileOf(this.vault, folder), { persistent: false }, (_event, name) => notice(name));
      this.#watchers.set(
        folder,
        watcher.on("error", () => notice(null)),
      );
    } catch {
      this.rescanWithin(UNWATCHED_RESCAN_MS);
    }
    previous?.close();
  };

  #unwatch(under: string): void {
    for (const [folder, watcher] of this.#watchers) {
      if (under && folder !== under && !folder.startsWith(`${under}/`)) continue;
      watcher.close();
      this.#watchers.delete(folder);
    }
  }

  async #look(): Promise<void> {
    const [runtime, vault] = [this.#runtime, this.vault];
    const paths = performance.now() >= this.#rescanAt || this.#dirty.has("") ? [""] : [...this.#dirty];
    const onFolder = this.#hasLooked ? this.#watch : undefined;
    this.#dirty.clear();
    if (paths[0] === "") this.#rescanAt = onFolder ? performance.now() + RESCAN_MS : 0;
    this.#hasLooked = true;
    if (!(await holdsVault(runtime, vault))) return this.rescanWithin(UNWATCHED_RESCAN_MS);
    for (const path of paths) this.#unwatch(path);
    const difference = await compare(runtime.db, vault, { paths, onFolder });
    if (paths[0] === "") this.warnings = [];
    if (difference.changed.length + difference.missing.length + difference.unreadable.length > 0) {
      const { syncVault } = await import("./sync.ts");
      const { problems, held } = await syncVault(upkeepContext(runtime), vault, difference);
      const warnings = problems.map(({ path, message }) => `${path || vault.root}: ${message}`);
      if (held > 0) warnings.push(`${held} pages are missing, and were kept. To remove them: haima vault sync --yes`);
      this.warnings = [...new Set([...this.warnings, ...warnings])];
    }
    if ((await listQueue(runtime.db, vault.name)).some(({ error }) => !error)) {
      const { drainQueue } = await import("./queue.ts");
      await drainQueue(runtime, vault);
    }
  }

  /** It never throws: a search is answered from the index as it is. */
  async follow(): Promise<void> {
    if (!this.hasChanges && this.#queue.activeCount === 0) return;
    return this.#queue(async () => {
      if (this.#isClosed || !this.hasChanges) return;
      try {
        await this.#look();
        this.error = undefined;
      } catch (error) {
        this.error = messageOf(error);
        this.warnings = [this.error];
        this.rescanWithin(UNWATCHED_RESCAN_MS);
      }
    });
  }

  close(): Promise<void> {
    this.#isClosed = true;
    this.#unwatch("");
    return this.#queue(() => undefined);
  }
}
