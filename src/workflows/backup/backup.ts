import { statSync } from "node:fs";
import { join } from "node:path";
import { backupFolder, backupName, writeBackup } from "../../store/db/backup-file.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type FileReport, filesToBackUp } from "./files.ts";
import { fileAt, pathToWrite, requireFree, unwritable } from "./places.ts";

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

export function backUp(context: Context, given: string | undefined): Promise<BackupReport> {
  const name = backupName(context.now());
  return backUpTo(context, fileAt(pathToWrite(context, given, name), name));
}

/** What a store held before `reason` replaced it. */
export async function safetyBackup(source: Source, reason: string): Promise<string> {
  return (await backUpTo(source, join(backupFolder(source.config.home), backupName(source.now(), reason)))).path;
}
