import { copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  firstColumn,
  openSqliteFile,
  type SqliteHandle,
  type SqliteStatement,
} from "../../../store/db/sqlite/driver.ts";
import { readHead } from "../file.ts";
import type { JsonObject } from "../json.ts";
import { type Entry, isFile } from "./store.ts";

const WRITE_VERSION_BYTE = 18;
const WAL_VERSION = 2;

function quoted(table: string): string {
  return `"${table.replaceAll('"', '""')}"`;
}

/** Another program's SQLite file, opened so that neither it nor its folder changes. */
export class ForeignDatabase {
  readonly path: string;
  readonly #sqlite: SqliteHandle;
  readonly #statements: SqliteStatement[] = [];
  readonly #scratch: string | undefined;

  private constructor(path: string, isWal: boolean) {
    this.path = path;
    // Even a reader leaves -wal and -shm files beside a WAL database that had none, so that one is read from a copy.
    if (isWal && !existsSync(`${path}-wal`)) this.#scratch = mkdtempSync(join(tmpdir(), "haima-import-"));
    const opened = this.#scratch ? join(this.#scratch, "copy.db") : path;
    if (this.#scratch) copyFileSync(path, opened);
    this.#sqlite = openSqliteFile(opened, { readOnly: true });
  }

  static open(path: string): ForeignDatabase | undefined {
    const head = isFile(path) ? readHead(path, Math.min(statSync(path).size, 100)) : undefined;
    if (head?.toString("latin1", 0, 16) !== "SQLite format 3\0") return undefined;
    return new ForeignDatabase(path, head[WRITE_VERSION_BYTE] === WAL_VERSION);
  }

  has(table: string, ...columns: string[]): boolean {
    const present = firstColumn(this.#sqlite.prepare("select name from pragma_table_info(?)"), table);
    return present.length > 0 && columns.every((column) => present.includes(column));
  }

  prepare(query: string): SqliteStatement {
    const statement = this.#sqlite.prepare(query);
    // An iterator does not keep its statement from being collected in every version of the driver.
    this.#statements.push(statement);
    return statement;
  }

  /** All columns, since each release of these programs added some. None for a missing table. */
  rows(table: string): Iterable<JsonObject> {
    return this.has(table) ? this.prepare(`select * from ${quoted(table)}`).iterate() : [];
  }

  /** Accounts for the rows of every table but those that were `read`. */
  *remainder(read: string[], reasons: [tables: RegExp, reason: string][]): Iterable<Entry> {
    const listing = "select name from pragma_table_list where schema = 'main' and type = 'table' order by name";
    for (const { name } of this.prepare(listing).all()) {
      const table = String(name);
      if (read.includes(table) || table.startsWith("sqlite_")) continue;
      const rows = Number(this.prepare(`select count(*) as rows from ${quoted(table)}`).get()?.rows);
      const skipped = reasons.find(([pattern]) => pattern.test(table))?.[1] ?? "a table that haima does not know";
      if (rows > 0) yield { table, rows, skipped };
    }
  }

  close(): void {
    this.#sqlite.close();
    if (this.#scratch) rmSync(this.#scratch, { recursive: true, force: true });
  }
}
