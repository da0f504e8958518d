import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { followVaults } from "../../knowledge/vault/follow.ts";
import { backupFolder, backupName, withScratchFile, writeBackup } from "../../store/db/backup-file.ts";
import { noteCopy } from "../../store/records/copies.ts";
import { tombstoneStamp } from "../../store/records/tombstones.ts";
import type { Context, Runtime } from "../../store/runtime/context.ts";
import { fileAt, pathToWrite, requireFree, unwritable } from "../import-export/places.ts";
import { cleanBackups } from "./clean.ts";
import { filesWithEndUsers } from "./end-users.ts";
import type { FileReport } from "./files.ts";

export interface BackupReport extends FileReport {
  path: string;
  bytes: number;
  memories: number;
}

type Source = Runtime & Pick<Context, "progress">;

async function backUpTo(source: Source, path: string): Promise<BackupReport> {
  const { db, progress } = source;
  requireFree(path);
  const report = { files: 0, memories: 0, warnings: [] };
  const own = await withScratchFile(path, (scratch) =>
    writeBackup(db, path, filesWithEndUsers(source, scratch, report, progress), progress),
  ).catch(unwritable(path));
  return { path, bytes: statSync(path).size, ...report, memories: own + report.memories };
}

export async function backUp(context: Context, given: string | undefined): Promise<BackupReport> {
  const { config, db } = context;
  const name = backupName(context.now());
  const path = fileAt(pathToWrite(context, given, name), name);
  // A page that was never indexed could not be found in the backup by a later purge.
  await followVaults(context);
  const purges = await tombstoneStamp(db);
  const report = await backUpTo(context, path);
  if (dirname(path) !== backupFolder(config.home)) noteCopy(config.home, { path, what: "backup" }, context.now());
  else if (purges !== (await tombstoneStamp(db))) await cleanBackups(context);
  return report;
}

/** What a store held before `reason` replaced it. */
export async function safetyBackup(source: Source, reason: string): Promise<string> {
  return (await backUpTo(source, join(backupFolder(source.config.home), backupName(source.now(), reason)))).path;
}
