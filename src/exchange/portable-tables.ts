import type { Db, Row } from "../db/database.ts";
import { allOf, joinSql, oneOf, raw, type Sql, sql, type Value } from "../db/sql.ts";
import { inScope, type Scope } from "./portable.ts";

/** A table that is exported row by row. Conditions call it `t`. */
export interface PortableTable {
  name: string;
  /** Columns that name a row in every store. */
  key: string[];
  /** The order of an export, where it is not that of the key. */
  order?: string[];
  /** Columns that are exported as something other than their value. */
  computed?: Record<string, Sql>;
  exported(scope: Scope): Sql;
}

const NEVER = sql`1 = 0`;

function memoryIs(id: Sql, condition: Sql): Sql {
  return sql`exists (select 1 from memories m where m.id = ${id} and ${condition})`;
}

/** For rows that belong to no project. */
function global({ viewer, project, agent }: Scope, author: Sql): Sql {
  return viewer.projects || project !== undefined ? NEVER : allOf(agent !== undefined && sql`${author} = ${agent}`);
}

/** Its memory comes along, in whatever state, or is one that would not hide it. */
function restsOnSeen(scope: Scope, id: Sql): Sql {
  const shown = sql`m.state in ('active', 'superseded') and ${inScope({ viewer: scope.viewer }, "m")}`;
  return sql`${id} is null or ${memoryIs(id, sql`(m.kind <> 'page' and ${inScope(scope, "m")} or ${shown})`)}`;
}

function entryInScope(scope: Scope, entry: string): Sql {
  return sql`${inScope(scope, entry)} and not exists (select 1 from citations c
    where c.derived = ${raw(entry)}.id and c.basis = 1 and not ${memoryIs(sql`c.memory`, inScope({ viewer: scope.viewer }, "m"))})`;
}

function endColumns(prefix: string, side: number): [string, Sql][] {
  return END_COLUMNS.map((name) => [
    `${prefix}_${name}`,
    sql`(select e.${raw(name)} from link_ends e where e.link = t.id and e.side = ${side})`,
  ]);
}

const END_COLUMNS = ["project", "topic", "memory", "origin"];

export const TABLES = {
  agent: { name: "agents", key: ["name"], exported: (scope) => global(scope, sql`t.name`) },
  working_state: { name: "working_states", key: ["agent", "key"], exported: (scope) => inScope(scope, "t") },
  fact: {
    name: "facts",
    key: ["id"],
    order: ["num"],
    computed: { memory: sql`(select m.id from memories m where m.id = t.memory and m.kind <> 'page')` },
    exported: (scope) => allOf(inScope(scope, "t"), restsOnSeen(scope, sql`t.memory`)),
  },
  entity_merge: { name: "merges", key: ["id"], exported: (scope) => global(scope, sql`t.agent`) },
  link: {
    name: "links",
    key: ["id"],
    computed: Object.fromEntries([...endColumns("from", 0), ...endColumns("to", 1)]),
    exported: (scope) =>
      allOf(
        sql`exists (select 1 from link_ends e where e.link = t.id and ${inScope(scope, "e")})`,
        sql`2 = (select count(*) from link_ends e where e.link = t.id and ${inScope({ viewer: scope.viewer }, "e")}
          and not ${memoryIs(sql`e.memory`, sql`(${inScope({ viewer: scope.viewer }, "m")}) is not true`)})`,
      ),
  },
  task: { name: "tasks", key: ["id"], exported: (scope) => inScope(scope, "t") },
  library_entry: { name: "library_entries", key: ["id"], exported: (scope) => entryInScope(scope, "t") },
  citation: {
    name: "citations",
    key: ["derived", "memory"],
    exported: (scope) =>
      allOf(
        memoryIs(sql`t.memory`, inScope({ viewer: scope.viewer }, "m")),
        sql`${memoryIs(sql`t.derived`, inScope(scope, "m"))}
          or exists (select 1 from library_entries l where l.id = t.derived and ${entryInScope(scope, "l")})`,
      ),
  },
} satisfies Record<string, PortableTable>;

function select({ name, computed }: PortableTable, columns: string[]): Sql {
  const parts = columns.map((column) => sql`${computed?.[column] ?? raw(`t."${column}"`)} as ${raw(`"${column}"`)}`);
  return sql`select ${joinSql(parts, ", ")} from ${raw(name)} t`;
}

/** The rows after a place in the export's order, and the place of the last. */
export async function rowsAfter(
  db: Db,
  table: PortableTable,
  columns: string[],
  scope: Scope,
  after: Value[],
  limit: number,
): Promise<{ rows: Row[]; place?: Value[] }> {
  const order = table.order ?? table.key;
  const tuple = raw(order.map((column) => `t."${column}"`).join());
  const place = joinSql(
    after.map((value) => sql`${value}`),
    ", ",
  );
  const condition = allOf(table.exported(scope), after.length > 0 && sql`(${tuple}) > (${place})`);
  const rows = await db.all<Row>(
    sql`${select(table, [...new Set([...columns, ...order])])} where ${condition} order by ${tuple} limit ${limit}`,
  );
  return { rows, place: rows.length === limit ? order.map((column) => rows.at(-1)![column]!) : undefined };
}

/** The stored rows that may share a key with these, whoever may see them. */
export function rowsLike(db: Db, table: PortableTable, columns: string[], rows: Row[]): Promise<Row[]> {
  const conditions = table.key.map((key) => sql`t.${raw(key)} ${oneOf(rows.map((row) => row[key] as string))}`);
  return db.all(sql`${select(table, columns)} where ${allOf(...conditions)}`);
}

/** Inserts rows, or overwrites those with their keys. */
export async function putRows(tx: Db, { name, key }: PortableTable, rows: Row[]): Promise<void> {
  const others = Object.keys(rows[0] ?? {}).filter((column) => !key.includes(column));
  const assignments = others.map((column) => `${column} = excluded.${column}`);
  await tx.insert(name, rows, raw(`on conflict (${key.join()}) do update set ${assignments.join()}`));
}
