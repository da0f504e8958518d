import { closeSync, existsSync, openSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { HaimaError, messageOf } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import type { ProgressListener } from "../../../base/progress.ts";
import type { Database, Db, Row } from "../database.ts";
import { column, damagedStore, scalar } from "../database.ts";
import { groupCommit } from "../group-commit.ts";
import { retryUntil } from "../retry.ts";
import { type Binding, compile, type Sql, sql } from "../sql.ts";
import {
  countClosedFile,
  firstColumn,
  openSqliteFile,
  type SqliteHandle,
  type SqliteStatement,
  sqliteDriver,
  sqliteFailure,
} from "./driver.ts";

const LOCK_PATIENCE_MS = 60_000;
const SCRUB_PATIENCE_MS = 5_000;
const PAGE_BYTES = 8_192;
const PAGES_A_STEP = 500;
const WAL_BYTES = 32 * 2 ** 20;
/** Enough for the trees' inner pages. Reading a leaf again from the system costs less than fresh memory to keep it in. */
const READER_CACHE_KB = 1_024;
/** A batch of an import fits, so that no page is written twice before its commit. */
const WRITER_CACHE_KB = 24_000;

const BINDING: Binding = {
  placeholder: () => "?",
  list: (_position, items) => ["in (select value from json_each(?))", JSON.stringify(items)],
};

export function isDamage(error: unknown): boolean {
  return sqliteFailure(error instanceof HaimaError ? error.cause : error) === "damaged";
}

function explain(error: unknown, path: string): unknown {
  const failure = sqliteFailure(error);
  if (failure === "busy") {
    return new HaimaError("STORE_BUSY", say`Another program holds ${path} locked.`, "Close it, then try again.");
  }
  if (isDamage(error)) return damagedStore(path, messageOf(error), error);
  if (failure === "unusable" || /^E(ACCES|ROFS|NOSPC|ISDIR|PERM)$/.test((error as NodeJS.ErrnoException)?.code ?? "")) {
    const next = say("Check the free space and the permissions of its folder.");
    return new HaimaError("STORE_UNAVAILABLE", say`Cannot use ${path}: ${messageOf(error)}.`, next, { cause: error });
  }
  return error;
}

/** SQLite's own busy timeout would block the event loop, and with it every search of this process. */
async function whenFree<Result>(attempt: () => Result): Promise<Result> {
  try {
    return attempt();
  } catch (error) {
    if (sqliteFailure(error) !== "busy") throw error;
    return retryUntil(Date.now() + LOCK_PATIENCE_MS, attempt, (again) => sqliteFailure(again) === "busy");
  }
}

interface Prepared {
  statement: SqliteStatement;
  /** Known from the first row that it gave. */
  shape?: { names: string[]; blank: Record<string, null> };
}

/** The driver's own rows are hash tables, which are slower to make and to read than these. */
function rowsOf<Result>(prepared: Prepared, parameters: unknown[]): Result[] {
  const rows: unknown[][] = prepared.statement.all(...parameters);
  if (rows.length === 0) return [];
  if (!prepared.shape) {
    const names: string[] = prepared.statement.columns().map(({ name }) => name);
    prepared.shape = { names, blank: Object.fromEntries(names.map((name) => [name, null])) };
  }
  const { names, blank } = prepared.shape;
  return rows.map((values) => {
    const row: Record<string, unknown> = { ...blank };
    for (let at = 0; at < names.length; at++) if (values[at] !== null) row[names[at]!] = values[at];
    return row as Result;
  });
}

class Connection implements Db {
  readonly engine = "sqlite";
  readonly handle: SqliteHandle;
  readonly #statements = new LRUCache<string, Prepared>({ max: 200 });

  constructor(path: string) {
    this.handle = openSqliteFile(path, { timeout: 0 });
  }

  #prepare(text: string): Prepared {
    let prepared = this.#statements.get(text);
    if (!prepared) {
      prepared = { statement: this.handle.prepare(text) };
      prepared.statement.setReturnArrays(true);
      this.#statements.set(text, prepared);
    }
    return prepared;
  }

  all<Result>(query: Sql): Promise<Result[]> {
    const [text, parameters] = compile(query, BINDING);
    return whenFree(() => rowsOf<Result>(this.#prepare(text), parameters));
  }

  async run(query: Sql): Promise<number> {
    const [text, parameters] = compile(query, BINDING);
    return Number(this.#prepare(text).statement.run(...parameters).changes);
  }

  async insert(table: string, rows: Row[], conflict?: Sql): Promise<void> {
    if (rows.length === 0) return;
    const names = Object.keys(rows[0]!);
    const [clause, parameters] = conflict ? compile(conflict, BINDING) : ["", []];
    const { statement } = this.#prepare(`insert into ${table} (${names}) values (${names.map(() => "?")}) ${clause}`);
    for (const row of rows) statement.run(...names.map((name) => row[name] ?? null), ...parameters);
  }

  write<Result>(work: (tx: Db) => Promise<Result>): Promise<Result> {
    return work(this);
  }

  close(): void {
    this.#statements.clear();
    if (this.handle.isOpen) this.handle.close();
  }
}

/** Reads have a connection of their own, so they never see a transaction that this process has half done. */
export class SqliteDatabase implements Database {
  readonly engine = "sqlite";
  readonly location: string;
  readonly isReadOnly: boolean;
  readonly #reader: Connection;
  readonly #writer: Connection;
  readonly #queue = pLimit(1);
  commits = 0;
  readonly #commit = groupCommit(this.#queue, async (work) => {
    await whenFree(() => this.#writer.handle.exec("begin immediate"));
    return this.#finish(work);
  });

  private constructor(path: string, isReadOnly = false) {
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
    this.location = path;
    this.isReadOnly = isReadOnly;
    this.#reader = new Connection(this.#address);
    this.#writer = new Connection(this.#address);
  }

  /** Even reading makes two files beside the store, unless SQLite is told that it will not change. */
  get #address(): string {
    return this.isReadOnly ? `${pathToFileURL(this.location)}?immutable=1` : this.location;
  }

  /** For a file that nobody writes to, such as a backup. Nothing is made beside it. */
  static openToRead(path: string): SqliteDatabase {
    return new SqliteDatabase(path, true);
  }

  static async open(path: string, pageSize = PAGE_BYTES): Promise<SqliteDatabase> {
    let database: SqliteDatabase | undefined;
    try {
      database = new SqliteDatabase(path);
      const [reader, writer] = [database.#reader.handle, database.#writer.handle];
      await whenFree(() => {
        if (firstColumn(writer.prepare("pragma journal_mode"))[0] !== "wal") {
          writer.exec(`pragma page_size = ${pageSize}; pragma auto_vacuum = incremental; pragma journal_mode = wal`);
        }
        // Without secure_delete, moving a row between pages leaves a copy that a later purge cannot reach.
        writer.exec(`pragma synchronous = full; pragma secure_delete = on; pragma journal_size_limit = ${WAL_BYTES}`);
        writer.exec(`pragma cache_size = -${WRITER_CACHE_KB}`);
        reader.exec(`pragma cache_size = -${READER_CACHE_KB}`);
      });
      return database;
    } catch (error) {
      await database?.close();
      const isWhole =
        existsSync(path) && statSync(path).size > 0 && !statSync(`${path}-wal`, { throwIfNoEntry: false })?.size;
      if (database && isWhole && sqliteFailure(error) === "unusable") return new SqliteDatabase(path, true);
      throw explain(error, path);
    }
  }

  #rethrow = (error: unknown): never => {
    throw explain(error, this.location);
  };

  #inTurn<Result>(work: (handle: SqliteHandle) => Promise<Result>): Promise<Result> {
    return this.#queue(() => work(this.#writer.handle)).catch(this.#rethrow);
  }

  all<Result>(query: Sql): Promise<Result[]> {
    return this.#reader.all<Result>(query).catch(this.#rethrow);
  }

  run(query: Sql): Promise<number> {
    return this.write((tx) => tx.run(query));
  }

  insert(table: string, rows: Row[], conflict?: Sql): Promise<void> {
    return this.write((tx) => tx.insert(table, rows, conflict));
  }

  write<Result>(work: (tx: Db) => Promise<Result>): Promise<Result> {
    return this.#commit(work).catch(this.#rethrow);
  }

  async generation(): Promise<number> {
    return (await scalar<number>(this, sql`pragma data_version`))!;
  }

  tryWrite(work: (tx: Db) => Promise<void>): Promise<boolean> {
    return this.#inTurn(async (handle) => {
      try {
        // Waiting for the disk would hold up the search beside it. The next commit or checkpoint does so for both.
        handle.exec("pragma synchronous = normal; begin immediate");
        await this.#finish(work);
        return true;
      } catch (error) {
        if (sqliteFailure(error) === "busy") return false;
        throw error;
      } finally {
        handle.exec("pragma synchronous = full");
      }
    });
  }

  async #finish<Result>(work: (tx: Db) => Promise<Result>): Promise<Result> {
    const { handle } = this.#writer;
    try {
      const result = await work(this.#writer);
      handle.exec("commit");
      this.commits += 1;
      return result;
    } finally {
      if (handle.isTransaction) handle.exec("rollback");
    }
  }

  async snapshot<Result>(work: (db: Connection) => Promise<Result>): Promise<Result> {
    const connection = new Connection(this.#address);
    try {
      connection.handle.exec("begin");
      // The moment is that of the first read.
      await connection.all(sql`select count(*) from sqlite_master`);
      return await work(connection).catch(this.#rethrow);
    } finally {
      connection.close();
    }
  }

  /** Outside a snapshot, SQLite would start the copy again after each write. */
  copyPages(path: string, progress: ProgressListener): Promise<void> {
    return this.snapshot(async ({ handle }) => {
      closeSync(openSync(path, "wx", 0o600));
      await sqliteDriver().backup(handle, path, {
        rate: PAGES_A_STEP,
        progress: ({ totalPages, remainingPages }) =>
          progress({ unit: "pages", done: totalPages - remainingPages, total: totalPages }),
      });
    });
  }

  hasTable(name: string): Promise<boolean> {
    const find = (): unknown => this.#reader.handle.prepare("select 1 from sqlite_master where name = ?").get(name);
    return whenFree(find).then(Boolean, this.#rethrow);
  }

  tablesWith(name: string): Promise<string[]> {
    const has = sql`exists (select 1 from pragma_table_info(t.name) where name = ${name})`;
    return column(this, sql`select t.name from sqlite_master t where t.type = 'table' and ${has}`);
  }

  async bytes(): Promise<number> {
    return statSync(this.location).size + (statSync(`${this.location}-wal`, { throwIfNoEntry: false })?.size ?? 0);
  }

  reclaim(): Promise<void> {
    return this.#inTurn(async (handle) => {
      await whenFree(() => handle.exec("pragma incremental_vacuum"));
    });
  }

  scrub(): Promise<boolean> {
    const isRead = new Error("Another process is reading the log.");
    return this.#inTurn(async (handle) => {
      const emptyLog = async (): Promise<boolean> =>
        (await whenFree(() => firstColumn(handle.prepare("pragma wal_checkpoint(truncate)"))[0])) === 0 ||
        Promise.reject(isRead);
      return retryUntil(Date.now() + SCRUB_PATIENCE_MS, emptyLog, (error) => error === isRead).catch((error) =>
        error === isRead ? false : Promise.reject(error),
      );
    });
  }

  async checkIntegrity(): Promise<string[]> {
    const findings = await whenFree(() => firstColumn<string>(this.#reader.handle.prepare("pragma integrity_check")));
    return findings.filter((finding) => finding !== "ok");
  }

  close(): Promise<void> {
    return this.#inTurn(async (handle) => {
      this.#reader.close();
      // SQLite would do this on closing, but see `releaseClosedFiles`. What fails here is left for the next process.
      if (this.commits > 0) await (async () => handle.exec("pragma wal_checkpoint(truncate)"))().catch(() => undefined);
      this.#writer.close();
      await countClosedFile();
    });
  }
}
