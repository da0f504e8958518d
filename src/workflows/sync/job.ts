import { existsSync } from "node:fs";
import { HOUR } from "../../base/durations.ts";
import { derivedId } from "../../base/ids.ts";
import { lastChange } from "../../store/records/log.ts";
import { REPLICA } from "../../store/records/visibility.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { createContext } from "../../store/runtime/context.ts";
import type { Job } from "../../store/runtime/jobs.ts";
import { listFiles } from "./files.ts";
import type { Folder } from "./sql.ts";
import { listFolders, scratchStamp } from "./sql.ts";

const EVERY_MS = 30_000;
const RETRY_MS = 300_000;

/** Among servers that share one database, a folder is left to those that have it. */
async function foldersHere({ db }: Runtime): Promise<Folder[]> {
  return (await listFolders(db)).filter(({ path }) => db.engine === "sqlite" || existsSync(path));
}

/** It differs once the store or a folder has changed, and now and then for the work that only waits. */
async function stampOf({ db, now }: Runtime, folders: Folder[]): Promise<string> {
  const pause = folders.some(({ error, waiting }) => error || waiting) ? RETRY_MS : HOUR;
  const parts = [Math.floor(now() / pause), await lastChange(db), await scratchStamp(db)];
  for (const { path } of folders)
    parts.push((await listFiles(path).catch(() => undefined))?.map(({ stamp }) => stamp).join() ?? "-");
  return derivedId("", ...parts);
}

export const syncJob: Job = {
  name: "sync",
  every: () => EVERY_MS,
  async hasWork(runtime, watermark) {
    const folders = await foldersHere(runtime);
    if (folders.length === 0) return false;
    if ((await stampOf(runtime, folders)) !== watermark) return true;
    const { endUsersToSync } = await import("./end-users.ts");
    for (const folder of folders) if (!folder.error && (await endUsersToSync(runtime, folder)).size > 0) return true;
    return false;
  },
  async run(runtime, lease) {
    const { passphraseOf, syncFolder } = await import("./sync.ts");
    const folders = await foldersHere(runtime);
    // Taken first, so that what arrives meanwhile is not missed.
    const stamp = await stampOf(runtime, folders);
    // Each folder keeps its own error for `status`, and one that is unmounted must not slow the others.
    for (const folder of folders) {
      const passphrase = folder.error?.includes("HAIMA_SYNC_KEY") ? passphraseOf(runtime) : undefined;
      await syncFolder(createContext(runtime, REPLICA, "sync"), folder, lease, { passphrase }).catch(() => undefined);
    }
    if (!lease.signal.aborted) await lease.save(stamp);
  },
};
