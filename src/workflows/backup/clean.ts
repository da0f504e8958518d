import { statSync } from "node:fs";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { backupFolder, listBackups, removeAbandoned } from "../../store/db/backup-file.ts";
import type { Dependent } from "../../store/records/kind.ts";
import { allTombstones, tombstoneStamp } from "../../store/records/tombstones.ts";
import { outerOf, type Runtime } from "../../store/runtime/context.ts";
import { type Job, withLease } from "../../store/runtime/jobs.ts";

/** Servers that share a database each have a backups folder. */
const NAME = `clean-backups:${hostname()}`;
/** Two that rewrote one backup at once would each undo the other's purge. */
const LOCK = `rewrite-backups:${hostname()}`;
const EVERY_MS = 600_000;
const PATIENCE_MS = 600_000;

/** An end user's store lies in the outer store's backups too. */
function backupsOf({ config }: Runtime): string[] {
  const homes = [config.home, config.endUser?.dataFolder ?? []].flat();
  return homes.flatMap(listBackups).filter((path) => !/\.partial(?:-\w+)?$/.test(path));
}

async function stampOf(runtime: Runtime): Promise<string> {
  const backups = backupsOf(runtime);
  const purges = backups.length > 0 ? await tombstoneStamp(runtime.db) : "";
  return purges && `${purges} ${backups.length}`;
}

async function cleanAll(runtime: Runtime): Promise<string[]> {
  const { purgeInBackup, purgeInEndUser } = await import("./purge-in-backup.ts");
  const tombstones = await allTombstones(runtime.db);
  const { home, endUser } = runtime.config;
  const clean = (path: string): Promise<unknown> =>
    (endUser && dirname(path) !== backupFolder(home) ? purgeInEndUser : purgeInBackup)(runtime, path, tombstones);
  const unreached: string[] = [];
  // An empty file holds nothing. Any other that is no whole backup, such as a damaged store, can only be named.
  for (const path of backupsOf(runtime).filter((one) => statSync(one, { throwIfNoEntry: false })?.size))
    await clean(path).catch(() => unreached.push(path));
  return unreached;
}

/** Takes what was purged out of the backups folder. Returns the files that it could not clean. */
export async function cleanBackups(runtime: Runtime): Promise<string[]> {
  const outer = outerOf(runtime).runtime;
  for (const { config } of [runtime, outer ?? runtime]) removeAbandoned(config.home);
  if (backupsOf(runtime).length === 0) return [];
  return withLease(outer ?? runtime, LOCK, () => cleanAll(runtime), PATIENCE_MS).catch(() => backupsOf(runtime));
}

export const backupsOfRecords: Dependent = { afterPurge: cleanBackups };

/** For a purge that was cut short, and for a backup that was put into the folder later. */
export const cleanBackupsJob: Job = {
  name: NAME,
  every: () => EVERY_MS,
  hasWork: async (runtime, watermark) => ![watermark, ""].includes(await stampOf(runtime)),
  async run(runtime, lease) {
    const stamp = await stampOf(runtime);
    await cleanBackups(runtime);
    await lease.save(stamp);
  },
};
