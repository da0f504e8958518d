import { existsSync, promises, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { randomId } from "../../base/ids.ts";
import { backupFolder, backupName, discard, openSqlite, writeBackup } from "./backup-file.ts";
import type { Database } from "./database.ts";
import { damagedStore } from "./database.ts";
import { MIGRATIONS, migrate } from "./migrate.ts";
import type { Migration } from "./migrations/migration.ts";

/** Every table and index takes a page, and most end users' stores hold little. */
const SMALL_PAGE_BYTES = 2_048;

export function sqlitePath(home: string): string {
  return join(home, "haima.db");
}

/** SQLite takes an emptied file for a new database, so a mark beside it says that it held a store. */
async function openMarked(path: string): Promise<Database> {
  const mark = `${path}.made`;
  const wasMade = existsSync(mark);
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (wasMade && size === 0) throw damagedStore(path, "the file is empty");
  if (wasMade && size === undefined) rmSync(mark, { force: true });
  const database = await openSqlite(path);
  // Node loads `promises` at its first use, which most starts are spared.
  if (!existsSync(mark)) await promises.writeFile(mark, "", { mode: 0o600 }).catch(() => undefined);
  return database;
}

async function migrated(database: Database, home: string, migrations: Migration[]): Promise<Database> {
  const backUp = (version: number): Promise<unknown> =>
    writeBackup(database, join(backupFolder(home), backupName(Date.now(), `format-${version}`)));
  try {
    await migrate(database, backUp, migrations);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

export async function openDatabase(
  { home, database_url }: { home: string; database_url?: string },
  migrations: Migration[] = MIGRATIONS,
): Promise<Database> {
  const database = database_url
    ? await (await import("./postgres/engine.ts")).PostgresDatabase.open(database_url)
    : await openMarked(sqlitePath(home));
  return migrated(database, home, migrations);
}

let emptyStore: Buffer | undefined;

/** Copying an empty store is many times quicker than running every migration for each new end user. */
async function openSmall(path: string): Promise<Database> {
  if (!existsSync(path)) {
    const scratch = `${path}.${randomId("")}`;
    if (!emptyStore) {
      await (await migrated(await openSqlite(`${scratch}.first`, SMALL_PAGE_BYTES), "", MIGRATIONS)).close();
      emptyStore = readFileSync(`${scratch}.first`);
      discard(`${scratch}.first`);
    }
    await promises.writeFile(scratch, emptyStore, { mode: 0o600, flush: true });
    // It fails if another process was first, or on a disk without links. Opening then does what is left.
    await promises.link(scratch, path).catch(() => undefined);
    discard(scratch);
  }
  return openSqlite(path, SMALL_PAGE_BYTES);
}

/** An end user's store, on the engine of `common`: a file in that user's folder, or a schema of its own. */
export async function openInnerDatabase(common: Database, home: string, name: string): Promise<Database> {
  const database = await (common.openInner?.(name) ?? openSmall(sqlitePath(home)));
  return migrated(database, home, MIGRATIONS);
}
