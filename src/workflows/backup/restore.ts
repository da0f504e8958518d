import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { chmod, copyFile } from "node:fs/promises";
import { join } from "node:path";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { plural } from "../../base/text/plural.ts";
import { renewSmallIndex } from "../../memory/memories/old-index.ts";
import { countMemories } from "../../memory/memories/sql.ts";
import {
  backupFolder,
  backupName,
  discard,
  END_USERS,
  endUsersIn,
  fileIn,
  filesIn,
  openSqlite,
  withScratchFile,
} from "../../store/db/backup-file.ts";
import { countRows, tablesOf } from "../../store/db/copy.ts";
import type { Database } from "../../store/db/database.ts";
import { migrate } from "../../store/db/migrate.ts";
import { sqlitePath } from "../../store/db/open.ts";
import { releaseClosedFiles } from "../../store/db/sqlite/driver.ts";
import { isDamage } from "../../store/db/sqlite/engine.ts";
import { isStoreName } from "../../store/end-users/registry.ts";
import { allEndUsers, dropStore, inStoreNamed } from "../../store/end-users/stores.ts";
import { lastChange } from "../../store/records/log.ts";
import { allTombstones } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { type Context, createContext } from "../../store/runtime/context.ts";
import type { Config } from "../../store/settings/settings.ts";
import { type Asker, pathToRead, unwritable } from "../import-export/places.ts";
import { keepingPrivacy } from "../mining/privacy.ts";
import { planRewind } from "../sync/rewind.ts";
import { safetyBackup } from "./backup.ts";
import { type FileReport, restoreFiles } from "./files.ts";
import { replaceStore } from "./replace.ts";
import { owePurges, settlePurges } from "./unfinished.ts";

export interface RestoreReport extends FileReport {
  path: string;
  memories: number;
  previous: string;
}

async function findings(open: () => Promise<Database>): Promise<string[]> {
  let database: Database | undefined;
  try {
    database = await open();
    return await database.checkIntegrity();
  } catch (error) {
    if (isDamage(error)) return ["it is damaged, or not a database"];
    throw error;
  } finally {
    await database?.close();
    await releaseClosedFiles();
  }
}

/** Lends `work` a checked copy in today's format. The backup itself is never written to. */
function withBackup<Result>(
  { home }: Config,
  path: string,
  work: (copy: Database) => Promise<Result>,
): Promise<Result> {
  const notOurs = (code: "UNKNOWN_FORMAT" | "FILE_CORRUPT", why: string): HaimaError =>
    new HaimaError(
      code,
      say`${path} is not a whole backup: ${why}.`,
      "Nothing was changed. For an export, use `haima import`.",
    );
  if (!statSync(path).isFile()) throw notOurs("UNKNOWN_FORMAT", "it is not a file");
  if (statSync(`${path}-wal`, { throwIfNoEntry: false })?.size)
    throw notOurs("FILE_CORRUPT", "part of it is in its -wal file");
  return withScratchFile(join(backupFolder(home), "restoring"), async (scratch) => {
    await copyFile(path, scratch).catch(unwritable(scratch));
    await chmod(scratch, 0o600);
    const [finding] = await findings(() => openSqlite(scratch));
    if (finding) throw notOurs("FILE_CORRUPT", finding);
    const copy = await openSqlite(scratch);
    try {
      const isOurs = (await copy.hasTable("migrations")) && (await copy.hasTable("tombstones"));
      if (!isOurs) throw notOurs("UNKNOWN_FORMAT", "haima did not make it");
      await migrate(copy, async () => undefined);
      return await work(copy);
    } finally {
      await copy.close();
    }
  });
}

function confirm(what: string): HaimaError {
  return new HaimaError(
    "CONFIRMATION_NEEDED",
    say`This would replace ${what}.`,
    "Add --yes to go ahead; a copy is kept.",
  );
}

/** Replaces one store in one transaction, so that other processes see the old one or the new one. */
async function putInPlace(context: Context, copy: Database): Promise<FileReport & { memories: number }> {
  const { config, db, progress } = context;
  const rewind = await planRewind(context, copy);
  const keepPrivacy = await keepingPrivacy(context);
  await db.write(async (tx) => {
    // Going back in time must not revive a revoked token, nor lock out whoever is restoring.
    const kept = (await countRows(tx, "tokens")) > 0 ? ["tokens", "token_secrets"] : [];
    const tables = (await tablesOf(copy)).filter(({ name }) => !kept.includes(name) && !rewind.tables.includes(name));
    const purges = await allTombstones(tx);
    await replaceStore(copy, tx, tables, progress);
    await owePurges(tx, purges);
    await rewind.apply(tx);
  });
  await keepPrivacy();
  await db.reclaim();
  const files = await restoreFiles(config, filesIn(copy))
    .catch(unwritable("the vault"))
    .finally(() => settlePurges(context));
  await rewind.finish();
  await renewSmallIndex(context);
  return { memories: await countMemories(db, EVERYTHING, {}), ...files };
}

/** Each end user gets their store of the backup, unless they were erased since. Those who came later lose theirs. */
function restoreEndUsers(context: Context, backup: Database, before: string[], report: RestoreReport): Promise<void> {
  return withScratchFile(join(backupFolder(context.config.home), "restoring"), async (scratch) => {
    const names = new Set((await endUsersIn(backup)).filter(isStoreName));
    for (const name of before) if (!names.has(name)) await dropStore(context, name);
    mkdirSync(scratch, { mode: 0o700 });
    for (const [done, name] of [...names].entries()) {
      context.progress({ unit: "end users", done, total: names.size });
      const path = join(scratch, name);
      writeFileSync(path, (await fileIn(backup, END_USERS + name))!, { mode: 0o600 });
      const copy = await openSqlite(path);
      const own = await inStoreNamed(context, name, async (store) => {
        await migrate(copy, async () => undefined);
        return putInPlace(createContext(store, context.caller, "restore"), copy);
      }).finally(() => copy.close());
      discard(path);
      report.memories += own?.memories ?? 0;
      report.files += own?.files ?? 0;
      report.warnings.push(...(own?.warnings ?? []));
    }
  });
}

export function restore(context: Context, given: string, confirmed: boolean): Promise<RestoreReport> {
  const { config, db } = context;
  const path = pathToRead(context, given);
  return withBackup(config, path, async (copy) => {
    const users = await allEndUsers(context);
    const isUsed = (await lastChange(db)) > 0 || users.length > 0;
    const others = users.length > 0 ? `, and the stores of ${plural(users.length, "end user")}` : "";
    if (isUsed && !confirmed)
      throw confirm(`the store and its ${await countMemories(db, EVERYTHING, {})} memories${others}`);
    const previous = await safetyBackup(context, "before-restore");
    const report = { path, previous, ...(await putInPlace(context, copy)) };
    await restoreEndUsers(context, copy, users, report);
    return report;
  });
}

/** A damaged file cannot be restored into, so it is moved away first. Returns where to. */
export async function setAsideIfDamaged(asker: Asker, backup: string, confirmed: boolean): Promise<string | undefined> {
  const { config } = asker;
  const path = sqlitePath(config.home);
  if (config.database_url || !existsSync(path) || (await findings(() => openSqlite(path))).length === 0)
    return undefined;
  await withBackup(config, pathToRead(asker, backup), async () => undefined);
  if (!confirmed) throw confirm(`${path}, which is damaged`);
  const aside = join(backupFolder(config.home), backupName(Date.now(), "damaged"));
  for (const suffix of ["", "-wal", "-shm"]) if (existsSync(path + suffix)) renameSync(path + suffix, aside + suffix);
  return aside;
}
