import { join } from "node:path";
import type { Config } from "../model/config.ts";
import type { Database } from "./database.ts";
import { migrate } from "./migrate.ts";

async function connect({ home, database_url }: Config): Promise<Database> {
  if (database_url) return (await import("./postgres/engine.ts")).PostgresDatabase.open(database_url);
  return (await import("./sqlite/engine.ts")).SqliteDatabase.open(join(home, "haima.db"));
}

export async function openDatabase(config: Config): Promise<Database> {
  const database = await connect(config);
  try {
    await migrate(database, async () => undefined);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
