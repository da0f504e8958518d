import { column, type Db, scalar } from "../../store/db/database.ts";
import { oneOf, raw, type Sql, sql } from "../../store/db/sql.ts";
import type { Fields } from "../../store/records/kind.ts";
import { notFound } from "../../store/records/read.ts";
import { columnsOf, fromRow } from "../../store/records/rows.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { EACH_MEMORY, isCounted, KEPT_COUNTS } from "./counts.ts";
import { memoriesMatching } from "./filter.ts";
import type { Memory, MemoryFilter, MemoryHead } from "./memory.ts";
import { ANY_STATE } from "./memory.ts";
import { memoryTable } from "./table.ts";

/** Every column of `memories m` but the text. Pass each row to `toHead`. */
export const HEAD_COLUMNS: Sql = columnsOf(memoryTable, "m", "heads");

export type HeadRow<Rest = unknown> = Fields & Rest;

export function toHead<Rest>(row: HeadRow<Rest>): MemoryHead & Rest {
  const head = fromRow<MemoryHead & Rest>(memoryTable, row);
  head.tags ??= [];
  return head;
}

const ORDERS = {
  newest: "m.time desc, m.num desc",
  oldest: "m.time, m.num",
  spoken: "m.time, m.position, m.num",
  stored: "m.num",
  important: "m.importance desc, m.time desc, m.num desc",
};

export interface Paging {
  order?: keyof typeof ORDERS;
  limit?: number;
  offset?: number;
  /** Only rows stored after this `num`: with the order `stored`, a walk that costs the same at any depth. */
  after?: number;
}

function selection(viewer: Viewer, filter: MemoryFilter, { order = "stored", limit, offset = 0, after }: Paging): Sql {
  return sql`from memories m where ${memoriesMatching(viewer, filter)}
    ${after === undefined ? sql`` : sql`and m.num > ${after}`} order by ${raw(ORDERS[order])}
    ${limit === undefined ? sql`` : sql`limit ${limit} offset ${offset}`}`;
}

export async function listHeads(
  db: Db,
  viewer: Viewer,
  filter: MemoryFilter,
  paging: Paging = {},
): Promise<MemoryHead[]> {
  return (await db.all<HeadRow>(sql`select ${HEAD_COLUMNS} ${selection(viewer, filter, paging)}`)).map(toHead);
}

export async function listMemories(
  db: Db,
  viewer: Viewer,
  filter: MemoryFilter,
  paging: Paging = {},
): Promise<Memory[]> {
  const query = sql`select ${HEAD_COLUMNS}, m.text ${selection(viewer, filter, paging)}`;
  return (await db.all<HeadRow<{ text: string }>>(query)).map(toHead);
}

export async function countMemories(db: Db, viewer: Viewer, filter: MemoryFilter): Promise<number> {
  const { table, count } = isCounted(filter) ? KEPT_COUNTS : EACH_MEMORY;
  return (await scalar<number>(db, sql`select ${count} from ${table} where ${memoriesMatching(viewer, filter)}`))!;
}

/** Every version of these origins, whoever may see them. */
export async function versionsOf(db: Db, origins: string[]): Promise<MemoryHead[]> {
  if (origins.length === 0) return [];
  const query = sql`select ${HEAD_COLUMNS} from memories m where m.origin ${oneOf(origins)} order by m.num`;
  return (await db.all<HeadRow>(query)).map(toHead);
}

/** Those of these origins that have more than one version. */
export function originsWithVersions(db: Db, origins: string[]): Promise<string[]> {
  return column(
    db,
    sql`select origin from memories where origin ${oneOf(origins)} group by origin having count(*) > 1`,
  );
}

export async function predecessorsOf(db: Db, viewer: Viewer, id: string): Promise<MemoryHead[]> {
  const visible = memoriesMatching(viewer, { states: ["superseded"] });
  const query = sql`select ${HEAD_COLUMNS} from memories m where m.superseded_by = ${id} and ${visible} order by m.num`;
  return (await db.all<HeadRow>(query)).map(toHead);
}

/** The memories with these ids, in any state. One that the caller may not see is as missing as one never stored. */
export async function requireMemories({ caller }: Context, db: Db, ids: string[]): Promise<MemoryHead[]> {
  const heads = await listHeads(db, caller, { ids, states: ANY_STATE });
  const missing = ids.find((id) => !heads.some((head) => head.id === id));
  if (missing !== undefined) throw notFound(missing);
  return heads;
}

export async function holdsAny({ db, caller }: { db: Db; caller: Viewer }, filter: MemoryFilter): Promise<boolean> {
  return (await column(db, sql`select 1 from memories m where ${memoriesMatching(caller, filter)} limit 1`)).length > 0;
}
