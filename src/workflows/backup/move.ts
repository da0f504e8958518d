import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { ProgressListener } from "../../base/progress.ts";
import { countMemories } from "../../memory/memories/sql.ts";
import { countRows, tablesOf } from "../../store/db/copy.ts";
import type { Database } from "../../store/db/database.ts";
import { openDatabase } from "../../store/db/open.ts";
import { noteCopy } from "../../store/records/copies.ts";
import { lastChange } from "../../store/records/log.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { createHome } from "../../store/settings/load.ts";
import { saveSettings } from "../../store/settings/save.ts";
import type { Config } from "../../store/settings/settings.ts";
import { safetyBackup } from "./backup.ts";
import { replaceStore } from "./replace.ts";

export interface MoveReport {
  from: string;
  to: string;
  memories: number;
  rows: number;
  previous: string | null;
  warnings: string[];
}

async function copyStore(
  config: Config,
  [source, target]: [Database, Database],
  confirmed: boolean,
  progress: ProgressListener,
): Promise<MoveReport> {
  const isUsed = (await lastChange(target)) > 0 || (await countRows(target, "tokens")) > 0;
  if (isUsed && !confirmed) {
    const cause = say`${target.location} already holds a store, with ${await countMemories(target, EVERYTHING, {})} memories.`;
    throw new HaimaError("CONFIRMATION_NEEDED", cause, "Add --yes to replace it; a backup is taken first.");
  }
  const previous = isUsed ? await safetyBackup({ config, db: target, now: Date.now, progress }, "before-move") : null;
  const tables = await tablesOf(source.engine === "sqlite" ? source : target);
  const rows = await source.snapshot((from) => target.write((tx) => replaceStore(from, tx, tables, progress)));
  await target.reclaim();
  if ((await lastChange(source)) !== (await lastChange(target))) {
    const next = say("Stop haima's servers and agents, then run this again with --yes. The old store is still in use.");
    throw new HaimaError("STORE_BUSY", "The store was written to while it was being copied.", next);
  }
  const memories = await countMemories(target, EVERYTHING, {});
  return { from: source.location, to: target.location, memories, rows, previous, warnings: [] };
}

/** Copies every table to the other engine and points the settings at it. `url` is undefined for SQLite. */
export async function moveStore(
  config: Config,
  url: string | undefined,
  confirmed: boolean,
  progress: ProgressListener,
): Promise<MoveReport> {
  if (config.url) {
    throw new HaimaError("FORBIDDEN", "A server's store cannot be moved from a client.", "Run this on the server.");
  }
  if (Boolean(url) === Boolean(config.database_url)) {
    const next = url
      ? say("Between two PostgreSQL databases, use `backup` and `restore`.")
      : say("Give a PostgreSQL URL.");
    throw new HaimaError("INVALID_INPUT", say`The store is already on ${url ? "PostgreSQL" : "SQLite"}.`, next);
  }
  createHome(config.home);
  const opened: Database[] = [];
  try {
    for (const database_url of [config.database_url, url]) opened.push(await openDatabase({ ...config, database_url }));
    const report = await copyStore(config, [opened[0]!, opened[1]!], confirmed, progress);
    await saveSettings(config.home, { database_url: url });
    noteCopy(config.home, { path: report.from, what: "former store" }, Date.now());
    if (config.environment.HAIMA_DATABASE_URL)
      report.warnings.push(say("Unset HAIMA_DATABASE_URL: it names the old store."));
    return report;
  } finally {
    for (const database of opened) await database.close();
  }
}
