import type { Db, Row } from "../db/database.ts";
import type { Sql, Value } from "../db/sql.ts";
import { allOf, joinSql, oneOf, raw, sql } from "../db/sql.ts";
import type { Column, Fields, RecordKind } from "./kind.ts";
import { idOf } from "./kind.ts";
import type { Viewer } from "./visibility.ts";
import { EVERYTHING, registerProjects } from "./visibility.ts";

const selections = new WeakMap<RecordKind, Map<string, Sql>>();

export function storedValue({ stored }: Column, value: unknown): Value {
  if (value === null || value === undefined) return null;
  return stored === "flag" ? Number(value) : stored === "json" ? JSON.stringify(value) : (value as Value);
}

/** `heads` leaves out the verbatim text; `exported` adds the fields that have no column. */
export type Extent = "heads" | "whole" | "exported";

/** The columns of a kind's table under the name `table`, each named as its field. Pass the rows to `fromRow`. */
export function columnsOf(kind: RecordKind, table: string, extent: Extent = "whole"): Sql {
  const known = selections.get(kind) ?? new Map<string, Sql>();
  const name = `${table} ${extent}`;
  if (!known.has(name)) {
    const parts = kind.columns
      .filter(({ isVerbatim, selection }) => (selection ? extent === "exported" : !isVerbatim || extent !== "heads"))
      .map(({ name, column, selection }) => `${selection?.strings.join("") ?? `${table}."${column}"`} as "${name}"`);
    selections.set(kind, known.set(name, raw(parts.join(", "))));
  }
  return known.get(name)!;
}

/** In place, since copying each row is a tenth of a search. */
export function fromRow<Stored>(kind: RecordKind, row: Fields): Stored {
  for (const { name, stored } of kind.columns) {
    if (stored === "flag") row[name] = row[name] === 1;
    else if (stored === "json" && row[name] !== null) row[name] = JSON.parse(row[name] as string);
  }
  return row as Stored;
}

/** `rest` follows `where`, and calls the table `t`. */
export async function selectRecords<Stored>(
  db: Db,
  kind: RecordKind<Stored>,
  rest: Sql,
  extent?: Extent,
): Promise<Stored[]> {
  const rows = await db.all<Fields>(
    sql`select ${columnsOf(kind, "t", extent)} from ${raw(kind.table)} t where ${rest}`,
  );
  return rows.map((row) => fromRow(kind, row));
}

export function columnOf(kind: RecordKind, field: string): Sql {
  return raw(`"${kind.columns.find(({ name }) => name === field)!.column}"`);
}

export function seenBy(kind: RecordKind, viewer: Viewer, byName = false): Sql {
  return viewer === EVERYTHING ? allOf() : kind.seenBy(viewer, "t", byName);
}

/** The records with these ids that the viewer may see, in any state. */
export async function findRecords<Stored>(
  db: Db,
  kind: RecordKind<Stored>,
  viewer: Viewer,
  ids: string[],
  extent?: Extent,
): Promise<Stored[]> {
  if (ids.length === 0) return [];
  const parts = ids.map((id) => (kind.isLogged ? [id] : id.split("\n")));
  const conditions = kind.key.map(
    (name, at) => sql`t.${columnOf(kind, name)} ${oneOf(parts.map((part) => part[at] ?? ""))}`,
  );
  const wanted = new Set(ids);
  const found = await selectRecords(db, kind, allOf(...conditions, seenBy(kind, viewer, true)), extent);
  return found.filter((record) => wanted.has(idOf(kind, record as Fields)));
}

export async function insertRecords<Stored>(tx: Db, kind: RecordKind<Stored>, records: Stored[]): Promise<void> {
  const columns = kind.columns.filter(({ selection }) => !selection);
  const rows = records.map((record) => {
    const row: Row = {};
    for (const column of columns) row[column.column] = storedValue(column, (record as Fields)[column.name]);
    return row;
  });
  await registerProjects(tx, projectsIn(kind, records as Fields[]));
  await (kind.insert ? kind.insert(tx, rows, records) : tx.insert(kind.table, rows));
}

function projectsIn({ columns }: RecordKind, records: Fields[]): string[] {
  return columns.flatMap(({ name, isProject }) =>
    isProject ? records.flatMap((record) => (record[name] as string) ?? []) : [],
  );
}

/** Not logged: by itself, this is only for values that follow from other records. */
export async function updateRecords<Stored>(
  tx: Db,
  kind: RecordKind<Stored>,
  ids: string[],
  patch: Partial<Stored>,
): Promise<void> {
  const assignments = kind.columns
    .filter(({ name }) => name in patch)
    .map((column) => sql`${columnOf(kind, column.name)} = ${storedValue(column, (patch as Fields)[column.name])}`);
  if (assignments.length === 0) return;
  await registerProjects(tx, projectsIn(kind, [patch]));
  const key = joinSql(
    kind.key.map((name) => columnOf(kind, name)),
    " || '\n' || ",
  );
  const update = sql`update ${raw(kind.table)} set ${joinSql(assignments, ", ")} where ${key} ${oneOf(ids)}`;
  await alterRows(tx, kind, ids, Object.keys(patch), update);
}

/** Not logged either: this is a step of a purge. */
export function deleteRecords(tx: Db, kind: RecordKind, ids: string[]): Promise<unknown> {
  const deletion = sql`delete from ${raw(kind.table)} where ${columnOf(kind, kind.key[0]!)} ${oneOf(ids)}`;
  return alterRows(
    tx,
    kind,
    ids,
    kind.columns.map(({ name }) => name),
    deletion,
  );
}

function alterRows(db: Db, { alter }: RecordKind, ids: string[], fields: string[], statement: Sql): Promise<unknown> {
  return alter ? db.write((tx) => alter(tx, ids, fields, () => tx.run(statement))) : db.run(statement);
}
