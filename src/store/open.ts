import { join } from "node:path";
import type { Config } from "../model/config.ts";
import type { Database } from "./database.ts";
import { migrate } from "./migrate.ts";

export async function openDatabase(config: Config): Promise<Database> {
  const { SqliteDatabase } = await import("./sqlite/engine.ts");
  const database = await SqliteDatabase.open(join(config.home, "haima.db"));
  try {
    await migrate(database, async () => undefined);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
