import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { DAY } from "../../base/durations.ts";
import { retryWhileHeld } from "../../base/held-file.ts";
import type { ProgressListener } from "../../base/progress.ts";
import { copyTables, tablesOf } from "./copy.ts";
import { column, type Database, damagedStore, scalar } from "./database.ts";
import { MIGRATIONS, migrate, versionOf } from "./migrate.ts";
import { sql } from "./sql.ts";
import { releaseClosedFiles } from "./sqlite/driver.ts";

/** A file that a backup holds beside the database's own tables. */
export interface BackedUpFile {
  path: string;
  data: Uint8Array;
}

export function backupFolder(home: string): string {
  return join(home, "backups");
}

export function listBackups(home: string): string[] {
  const folder = backupFolder(home);
  return existsSync(folder)
    ? readdirSync(folder)
        .sort()
        .map((name) => join(folder, name))
    : [];
}

/** A time as part of a file's name. */
export function stampOf(time: number): string {
  return new Date(time).toISOString().replace(/[-:]|\.\d+/g, "");
}

/** It sorts by time, and two processes never choose the same. */
export function backupName(time: number, reason?: string): string {
  return `${["haima", stampOf(time), reason, randomBytes(2).toString("hex")].filter(Boolean).join("-")}.db`;
}

export async function openSqlite(path: string, pageSize?: number): Promise<Database> {
  return (await import("./sqlite/engine.ts")).SqliteDatabase.open(path, pageSize);
}

/** Removes a scratch database that was just closed. */
export function discard(path: string): void {
  try {
    for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
  } catch {
    // Windows still holds it, and it goes with its folder later.
  }
}

/** Lends `work` a name beside `path`, and removes whatever is left under it. */
export async function withScratchFile<Result>(
  path: string,
  work: (scratch: string) => Promise<Result>,
): Promise<Result> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const scratch = `${path}.${process.pid}-${randomBytes(4).toString("hex")}.partial`;
  try {
    return await work(scratch);
  } finally {
    await releaseClosedFiles();
    for (const suffix of ["", "-wal", "-shm"]) rmSync(scratch + suffix, { force: true, recursive: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Removes the scratch files that a killed process left in the backups folder. */
export function removeAbandoned(home: string): void {
  for (const path of listBackups(home)) {
    const [isScratch, pid] = /(?:\.(\d+)-\w+)?\.partial(?:-wal|-shm|-journal)?$/.exec(path) ?? [];
    // A process that wrote nothing for a day is another one with the same number.
    const isStale = (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - DAY;
    if (isScratch && (!pid || isStale || !isRunning(Number(pid)))) rmSync(path, { force: true, recursive: true });
  }
}

async function copyInto(copy: Database, database: Database, progress: ProgressListener): Promise<void> {
  await database.snapshot(async (from) => {
    await migrate(copy, async () => undefined, MIGRATIONS.slice(0, await versionOf(from)));
    await copy.write(async (tx) => copyTables(from, tx, await tablesOf(tx), progress));
  });
}

type Files = Iterable<BackedUpFile> | AsyncIterable<BackedUpFile>;

/** Writes one moment of the store to a new SQLite file, whatever its engine, while writers go on. Returns how many active memories it holds. */
export async function fillBackup(
  database: Database,
  path: string,
  files: Files,
  progress: ProgressListener,
): Promise<number> {
  await database.copyPages?.(path, progress);
  const copy = await openSqlite(path);
  try {
    if (!database.copyPages) await copyInto(copy, database, progress);
    const [finding] = await copy.checkIntegrity();
    if (finding) throw damagedStore(database.location, finding);
    return await copy.write(async (tx) => {
      // A backup that was put in place by hand brings its own table along.
      await tx.run(sql`drop table if exists backup_files`);
      await tx.run(sql`create table backup_files (path text primary key, data blob not null)`);
      for await (const file of files) await tx.insert("backup_files", [{ ...file }]);
      return (await scalar<number>(tx, sql`select count(*) from memories where state = 'active'`))!;
    });
  } finally {
    await copy.close();
  }
}

/** The same, in a file that appears only when it is whole. */
export function writeBackup(
  database: Database,
  path: string,
  files: Files = [],
  progress: ProgressListener = () => undefined,
): Promise<number> {
  return withScratchFile(path, async (scratch) => {
    const memories = await fillBackup(database, scratch, files, progress);
    await releaseClosedFiles();
    await retryWhileHeld(() => renameSync(scratch, path));
    return memories;
  });
}

/** In a backup, each end user's store is a backup of its own, under this prefix and its name. */
export const END_USERS = "users/";

export async function fileIn(backup: Database, path: string): Promise<Uint8Array | undefined> {
  if (!(await backup.hasTable("backup_files"))) return undefined;
  return scalar<Uint8Array>(backup, sql`select data from backup_files where path = ${path}`);
}

/** The names of the end users' stores that a backup holds. */
export async function endUsersIn(backup: Database): Promise<string[]> {
  if (!(await backup.hasTable("backup_files"))) return [];
  const paths = await column<string>(backup, sql`select path from backup_files where path like ${`${END_USERS}%`}`);
  return paths.map((path) => path.slice(END_USERS.length));
}

export async function* filesIn(backup: Database): AsyncIterable<BackedUpFile> {
  if (!(await backup.hasTable("backup_files"))) return;
  const own = sql`select path from backup_files where path not like ${`${END_USERS}%`} order by path`;
  for (const path of await column<string>(backup, own)) yield { path, data: (await fileIn(backup, path))! };
}
