import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { ProgressListener } from "../../base/progress.ts";
import { column, type Db, type Row, scalar } from "./database.ts";
import { joinSql, raw, sql } from "./sql.ts";

const BYTES_A_TRIP = 4 * 2 ** 20;
const MOST_ROWS_A_TRIP = 2_000;

export interface Table {
  name: string;
  columns: string[];
  key: string[];
}

/** A store's tables, read from its SQLite side: every copy has one, and the engines share their names and columns. */
export async function tablesOf(sqlite: Db): Promise<Table[]> {
  const names = await column<string>(
    sqlite,
    sql`select name from sqlite_master where type = 'table'
      and name not like 'sqlite%' and name not in ('migrations', 'backup_files') order by name`,
  );
  const tables: Table[] = [];
  for (const name of names) {
    const columns = await column<string>(sqlite, sql`select name from pragma_table_info(${name})`);
    const key = await column<string>(sqlite, sql`select name from pragma_table_info(${name}) where pk > 0 order by pk`);
    tables.push({ name, columns, key });
  }
  return tables;
}

function quoted(names: string[]): string {
  return names.map((name) => `"${name.replaceAll('"', '""')}"`).join();
}

export async function countRows(db: Db, table: string): Promise<number> {
  return (await scalar<number>(db, sql`select count(*) from ${raw(quoted([table]))}`))!;
}

function bytesIn(rows: Row[]): number {
  return rows.flatMap(Object.values).reduce((sum: number, value) => sum + (value?.length ?? 8), 0);
}

async function* rowsOf(db: Db, { name, columns, key }: Table): AsyncIterable<Row[]> {
  const order = raw(quoted(key));
  let rest = sql``;
  for (let limit = 8; ; ) {
    const rows = await db.all<Row>(
      sql`select ${raw(quoted(columns))} from ${raw(quoted([name]))} ${rest} order by ${order} limit ${limit}`,
    );
    if (rows.length === 0) return;
    yield rows;
    const last = key.map((part) => sql`${rows.at(-1)![part]!}`);
    rest = sql`where (${order}) > (${joinSql(last, ", ")})`;
    // A row may be a line or a book, so each trip is sized from the one before.
    limit = Math.min(MOST_ROWS_A_TRIP, limit * 2, Math.ceil((BYTES_A_TRIP * rows.length) / (bytesIn(rows) + 1)));
  }
}

/** Makes each table of the transaction `to` equal to that of the snapshot `from`. Returns how many rows they hold. */
export async function copyTables(from: Db, to: Db, tables: Table[], progress: ProgressListener): Promise<number> {
  let total = 0;
  for (const { name } of tables) total += await countRows(from, name);
  let done = 0;
  for (const table of tables) {
    await to.run(raw(`delete from ${quoted([table.name])}`));
    for await (const rows of rowsOf(from, table)) {
      await to.insert(table.name, rows);
      done += rows.length;
      progress({ unit: "rows", done, total, detail: table.name });
      await yieldToOthers();
    }
  }
  if (done !== total) throw new Error(`${done} rows were copied of ${total}`);
  return done;
}
