import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { ProgressListener } from "../../base/progress.ts";
import { countMemories } from "../../memory/memories/sql.ts";
import { countRows, tablesOf } from "../../store/db/copy.ts";
import type { Database } from "../../store/db/database.ts";
import { openDatabase } from "../../store/db/open.ts";
import { listEndUsers } from "../../store/end-users/registry.ts";
import { homeOfEndUser, openDatabaseOf, storesOf } from "../../store/end-users/stores.ts";
import { noteCopy } from "../../store/records/copies.ts";
import { lastChange } from "../../store/records/log.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Runtime } from "../../store/runtime/context.ts";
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

/** Returns how many rows it copied, and how many active memories they hold. */
async function copyOne(
  source: Database,
  target: Database,
  progress: ProgressListener,
): Promise<[rows: number, memories: number]> {
  const tables = await tablesOf(source.engine === "sqlite" ? source : target);
  const rows = await source.snapshot((from) => target.write((tx) => replaceStore(from, tx, tables, progress)));
  await target.reclaim();
  await requireSame(source, target);
  return [rows, await countMemories(target, EVERYTHING, {})];
}

async function requireSame(source: Database, target: Database): Promise<void> {
  const stateOf = async (db: Database): Promise<string> =>
    JSON.stringify([await lastChange(db), await listEndUsers(db)]);
  if ((await stateOf(source)) === (await stateOf(target))) return;
  const next = say("Stop haima's servers and agents, then run this again with --yes. The old store is still in use.");
  throw new HaimaError("STORE_BUSY", "The store was written to while it was being copied.", next);
}

async function copyStore(
  config: Config,
  [source, target]: [Database, Database],
  confirmed: boolean,
  progress: ProgressListener,
): Promise<MoveReport> {
  const replaced = await listEndUsers(target);
  const isUsed = (await lastChange(target)) > 0 || (await countRows(target, "tokens")) > 0 || replaced.length > 0;
  if (isUsed && !confirmed) {
    const cause = say`${target.location} already holds a store, with ${await countMemories(target, EVERYTHING, {})} memories.`;
    throw new HaimaError("CONFIRMATION_NEEDED", cause, "Add --yes to replace it; a backup is taken first.");
  }
  const old: Runtime = { config, db: target, now: Date.now, services: new Map() };
  const previous = isUsed
    ? await safetyBackup({ ...old, progress }, "before-move").finally(() => storesOf(old).closeAll())
    : null;
  for (const { name } of replaced) await target.dropInner?.(name);
  let [rows, memories] = await copyOne(source, target, progress);
  for (const { name } of await listEndUsers(source)) {
    const from = await openDatabaseOf(source, config, name);
    try {
      const to = await openDatabaseOf(target, config, name);
      const own = await copyOne(from, to, progress).finally(() => to.close());
      [rows, memories] = [rows + own[0], memories + own[1]];
      noteCopy(homeOfEndUser(config, name), { path: from.location, what: "former store" }, Date.now());
    } finally {
      await from.close();
    }
  }
  await requireSame(source, target);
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
