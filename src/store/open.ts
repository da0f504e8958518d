import { join } from "node:path";
import type { Config } from "../model/config.ts";
import { backupFolder, backupName, openSqlite, writeBackup } from "./backups.ts";
import type { Database } from "./database.ts";
import { MIGRATIONS, migrate } from "./migrate.ts";
import type { Migration } from "./migrations/migration.ts";

export function sqlitePath(home: string): string {
  return join(home, "haima.db");
}

export async function openDatabase(
  { home, database_url }: Pick<Config, "home" | "database_url">,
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
