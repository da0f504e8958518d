import { constants, existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { chmod, copyFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { retryWhileHeld } from "../../base/held-file.ts";
import { isCited, linesOf } from "../../knowledge/library/lines.ts";
import { publishLibrary } from "../../knowledge/library/publish.ts";
import { upkeepContext } from "../../knowledge/vault/vaults.ts";
import { END_USERS, endUsersIn, fileIn, openSqlite, withScratchFile } from "../../store/db/backup-file.ts";
import { copyTables, tablesOf } from "../../store/db/copy.ts";
import { column, type Database, scalar } from "../../store/db/database.ts";
import { MIGRATIONS, migrate, versionOf } from "../../store/db/migrate.ts";
import { sql } from "../../store/db/sql.ts";
import { releaseClosedFiles } from "../../store/db/sqlite/driver.ts";
import { SqliteDatabase } from "../../store/db/sqlite/engine.ts";
import { catalogueOf, useCatalogue } from "../../store/records/kind.ts";
import { idDigest, newsAmong, projectDigest, type Tombstone } from "../../store/records/tombstones.ts";
import { closeRuntime, type Runtime } from "../../store/runtime/context.ts";
import type { Config } from "../../store/settings/settings.ts";
import { destinationOf, VAULT } from "./files.ts";
import { owePurges, settlePurges } from "./unfinished.ts";

const IDS_A_LOOKUP = 5_000;

/** Every format logs each record's id, so this needs no migration and no copy. */
async function holdsAny(backup: Database, tombstones: Tombstone[]): Promise<boolean> {
  const digests = new Set((await newsAmong(backup, tombstones)).map(({ digest }) => digest));
  if ((await endUsersIn(backup)).some((name) => digests.has(name))) return true;
  const projects = await column<string>(backup, sql`select name from projects`);
  if (projects.some((name) => digests.has(projectDigest(name)))) return true;
  for (let after = ""; digests.size > 0; await yieldToOthers()) {
    const next = sql`select distinct target from changes where target > ${after} order by target limit ${IDS_A_LOOKUP}`;
    const ids = await column<string>(backup, next);
    if (ids.length === 0) break;
    for (const id of ids.filter((one) => digests.has(idDigest(one)))) {
      const last = sql`select action from changes where target = ${id} order by seq desc limit 1`;
      if ((await scalar(backup, last)) !== "purge") return true;
    }
    after = ids.at(-1)!;
  }
  return false;
}

function writeTo(file: string, data: Uint8Array | string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, data, { mode: 0o600 });
}

/** Lays out the backup's vault, and returns where each of its files went. */
async function unpackVault(backup: Database, config: Config): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const path of await column<string>(backup, sql`select path from backup_files where path like ${`${VAULT}%`}`)) {
    const file = destinationOf(config, path);
    if (!file) continue;
    files.set(path, file);
    const data = (await scalar<Uint8Array>(backup, sql`select data from backup_files where path = ${path}`))!;
    if (!/^vault\/Library\/(?!reports\/).*\.md$/.test(path)) writeTo(file, data);
    else {
      // The lines that haima wrote are published again from the entries that are left. A person's own stay.
      const own = Buffer.from(data)
        .toString()
        .split("\n")
        .filter((line) => !isCited(line.trimEnd()))
        .join("\n");
      if (linesOf(own).length > 0) writeTo(file, own);
    }
  }
  // A backup taken before an upgrade holds no files, and its pages would count as deleted.
  const pages = await backup.all<{ path: string; text: string }>(sql`select p.path, m.text from pages p
    cross join memories m where p.vault = 'Ocean' and p.stamp is not null and m.id = p.memory`);
  for (const { path, text } of pages) {
    const file = files.has(VAULT + path) ? undefined : destinationOf(config, VAULT + path);
    if (file) writeTo(file, text);
  }
  return files;
}

/** Opens the copy as a store with `home` as its data folder, and purges there as a restore would. */
async function purgeAsStore(live: Runtime, db: Database, home: string, tombstones: Tombstone[]): Promise<void> {
  const vault = { ...live.config.vault, path: undefined, attached: [] };
  const config = { ...live.config, home, database_url: undefined, endUser: undefined, vault };
  const runtime: Runtime = { config, db, now: live.now, services: new Map() };
  useCatalogue(runtime, () => catalogueOf(live));
  try {
    await migrate(db, async () => undefined);
    await db.run(sql`create table if not exists backup_files (path text primary key, data blob not null)`);
    const files = await unpackVault(db, config);
    await db.write((tx) => owePurges(tx, tombstones));
    await settlePurges(runtime);
    await publishLibrary(upkeepContext(runtime));
    await db.write(async (tx) => {
      await tx.run(sql`delete from backup_files where path in (select ${END_USERS} || digest from tombstones)`);
      for (const [path, file] of files) {
        if (existsSync(file))
          await tx.run(sql`update backup_files set data = ${readFileSync(file)} where path = ${path}`);
        else await tx.run(sql`delete from backup_files where path = ${path}`);
      }
    });
  } finally {
    await closeRuntime(runtime);
  }
}

/**
 * Writes the rows to a new file in an older format, so that the release which made a backup can still restore it.
 * False when today's tables lack something that the old ones need.
 */
async function writeInFormat(version: number, from: string, to: string): Promise<boolean> {
  const [source, target] = [SqliteDatabase.openToRead(from), await openSqlite(to)];
  try {
    await migrate(target, async () => undefined, MIGRATIONS.slice(0, version));
    await target.run(sql`create table backup_files (path text primary key, data blob not null)`);
    const [tables, present] = [await tablesOf(target), await tablesOf(source)];
    let isWhole = true;
    for (const table of tables) {
      const kept = present.find(({ name }) => name === table.name)?.columns ?? [];
      const needed = await column<string>(
        target,
        sql`select name from pragma_table_info(${table.name}) where "notnull" or pk > 0`,
      );
      isWhole &&= needed.every((one) => kept.includes(one));
      table.columns = table.columns.filter((one) => kept.includes(one));
    }
    const files = { name: "backup_files", columns: ["path", "data"], key: ["path"] };
    if (isWhole) await target.write((tx) => copyTables(source, tx, [...tables, files], () => undefined));
    return isWhole;
  } finally {
    await source.close();
    await target.close();
  }
}

/** Lends `change` a copy in a scratch folder, and puts the file that it returns in the backup's place. */
function rewrite(path: string, change: (copy: string, folder: string) => Promise<string>): Promise<void> {
  return withScratchFile(path, async (folder) => {
    const copy = join(folder, "copy.db");
    mkdirSync(folder, { mode: 0o700 });
    await copyFile(path, copy, constants.COPYFILE_FICLONE);
    await chmod(copy, 0o600);
    const clean = await change(copy, folder);
    await releaseClosedFiles();
    await retryWhileHeld(() => renameSync(clean, realpathSync(path)));
  });
}

async function reading<Result>(path: string, read: (backup: Database) => Promise<Result>): Promise<Result> {
  const backup = SqliteDatabase.openToRead(path);
  return read(backup).finally(() => backup.close());
}

/** Replaces a backup that holds what these tombstones name by one that does not, and says so. It throws for any other file. */
export async function purgeInBackup(live: Runtime, path: string, tombstones: Tombstone[]): Promise<boolean> {
  const version = await reading(path, async (backup) => (await holdsAny(backup, tombstones)) && versionOf(backup));
  if (version === false) return false;
  await rewrite(path, async (copy, folder) => {
    await purgeAsStore(live, await openSqlite(copy), folder, tombstones);
    const older = join(folder, "older.db");
    return version < MIGRATIONS.length && (await writeInFormat(version, copy, older)) ? older : copy;
  });
  return true;
}

/** The same for an end user's store inside a backup of the outer store. */
export async function purgeInEndUser(live: Runtime, path: string, tombstones: Tombstone[]): Promise<void> {
  const inner = END_USERS + live.config.endUser!.name;
  const data = await reading(path, (backup) => fileIn(backup, inner));
  if (!data) return;
  await withScratchFile(path, async (scratch) => {
    writeTo(join(scratch, "inner.db"), data);
    if (!(await purgeInBackup(live, join(scratch, "inner.db"), tombstones))) return;
    await rewrite(path, async (copy) => {
      const db = await openSqlite(copy);
      const replacing = sql`update backup_files set data = ${readFileSync(join(scratch, "inner.db"))} where path = ${inner}`;
      await db.run(replacing).finally(() => db.close());
      return copy;
    });
  });
}
