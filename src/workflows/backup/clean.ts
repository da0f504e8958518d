import { statSync } from "node:fs";
import { listBackups, removeAbandoned } from "../../store/db/backup-file.ts";
import type { Dependent } from "../../store/records/kind.ts";
import { allTombstones, tombstoneStamp } from "../../store/records/tombstones.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { type Job, type Lease, withLease } from "../../store/runtime/jobs.ts";

const NAME = "clean-backups";
const EVERY_MS = 600_000;
const PATIENCE_MS = 600_000;

function backupsOf({ config }: Runtime): string[] {
  return listBackups(config.home).filter((path) => !/\.partial(?:-\w+)?$/.test(path));
}

async function stampOf(runtime: Runtime): Promise<string> {
  const backups = backupsOf(runtime);
  const purges = backups.length > 0 ? await tombstoneStamp(runtime.db) : "";
  return purges && `${purges} ${backups.length}`;
}

async function cleanAll(runtime: Runtime, lease: Lease): Promise<string[]> {
  const { purgeInBackup } = await import("./purge-in-backup.ts");
  const stamp = await stampOf(runtime);
  const tombstones = await allTombstones(runtime.db);
  const unreached: string[] = [];
  // An empty file holds nothing. Any other that is no whole backup, such as a damaged store, can only be named.
  for (const path of backupsOf(runtime).filter((one) => statSync(one, { throwIfNoEntry: false })?.size))
    await purgeInBackup(runtime, path, tombstones).catch(() => unreached.push(path));
  await lease.save(stamp);
  return unreached;
}

/** Takes what was purged out of the backups folder. Returns the files that it could not clean. */
export async function cleanBackups(runtime: Runtime): Promise<string[]> {
  removeAbandoned(runtime.config.home);
  if (backupsOf(runtime).length === 0) return [];
  return withLease(runtime, NAME, (lease) => cleanAll(runtime, lease), PATIENCE_MS).catch(() => backupsOf(runtime));
}

export const backupsOfRecords: Dependent = { afterPurge: cleanBackups };

/** For a purge that was cut short, and for a backup that was put into the folder later. */
export const cleanBackupsJob: Job = {
  name: NAME,
  every: () => EVERY_MS,
  hasWork: async (runtime, watermark) => ![watermark, ""].includes(await stampOf(runtime)),
  run: cleanAll,
};
