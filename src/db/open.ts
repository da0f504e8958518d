import { join } from "node:path";
import { backupFolder, backupName, openSqlite, writeBackup } from "./backup-file.ts";
import type { Database } from "./database.ts";
import { MIGRATIONS, migrate } from "./migrate.ts";
import type { Migration } from "./migrations/migration.ts";

export function sqlitePath(home: string): string {
  return join(home, "haima.db");
}

export async function openDatabase(
  { home, database_url }: { home: string; database_url?: string },
  migrations: Migration[] = MIGRATIONS,
): Promise<Database> {
  const database = database_url
    ? await (await import("./postgres/engine.ts")).PostgresDatabase.open(database_url)
    : await openSqlite(sqlitePath(home));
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
