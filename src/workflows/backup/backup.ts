import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { followVaults } from "../../knowledge/vault/follow.ts";
import { backupFolder, backupName, writeBackup } from "../../store/db/backup-file.ts";
import { noteCopy } from "../../store/records/copies.ts";
import { tombstoneStamp } from "../../store/records/tombstones.ts";
import type { Context } from "../../store/runtime/context.ts";
import { fileAt, pathToWrite, requireFree, unwritable } from "../import-export/places.ts";
import { cleanBackups } from "./clean.ts";
import { type FileReport, filesToBackUp } from "./files.ts";

export interface BackupReport extends FileReport {
  path: string;
  bytes: number;
  memories: number;
}

type Source = Pick<Context, "config" | "db" | "now" | "progress">;

async function backUpTo({ config, db, progress }: Source, path: string): Promise<BackupReport> {
  requireFree(path);
  const report: FileReport = { files: 0, warnings: [] };
  const memories = await writeBackup(db, path, filesToBackUp(config, report), progress).catch(unwritable(path));
  return { path, bytes: statSync(path).size, memories, ...report };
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
