import type { Passage } from "../../base/text/passages.ts";
import { column, type Db, scalar } from "../../store/db/database.ts";
import { oneOf, type Sql, sql } from "../../store/db/sql.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import { memoriesMatching } from "./filter.ts";
import type { MemoryFilter, MemoryHead } from "./memory.ts";
import { HEAD_COLUMNS, type HeadRow, toHead } from "./sql.ts";

export const LONGEST_UNCOPIED = 8_000;
const ALWAYS_LISTED = 5_000;

export interface StoredPassage extends Passage {
  num: number;
  text: string;
  memory: MemoryHead;
  /** How often results have shown its memory. */
  timesShown: number;
}

type PassageColumns = Pick<Passage, "start" | "heading" | "page"> & {
  passage: number;
  stop: number;
  body: string;
  uses: number | null;
};

// `cross join` makes SQLite start from the passages asked for, whatever index a filter tempts it with.
const PASSAGE_THEN_MEMORY = sql`passages p cross join memories m where m.num = p.memory`;

async function select(db: Db, condition: Sql): Promise<StoredPassage[]> {
  const rows = await db.all<HeadRow<PassageColumns>>(
    sql`select ${HEAD_COLUMNS}, p.num as passage, p.start, p.stop, p.heading, p.page,
      (select count from uses where target = m.id) as uses,
      coalesce(p.text, substr(m.text, cast(p.start + 1 as integer), cast(p.stop - p.start as integer))) as body
      from ${PASSAGE_THEN_MEMORY} and ${condition}`,
  );
  return rows.map((row) => ({
    num: row.passage,
    start: row.start,
    end: row.stop,
    heading: row.heading,
    page: row.page,
    text: row.body,
    timesShown: row.uses ?? 0,
    memory: toHead(row),
  }));
}

/** Those of `nums` that pass the filter, in no order. */
export function fetchPassages(db: Db, viewer: Viewer, filter: MemoryFilter, nums: number[]): Promise<StoredPassage[]> {
  return select(db, sql`p.num ${oneOf(nums)} and ${memoriesMatching(viewer, filter)}`);
}

/** The same test as `fetchPassages`, without reading any text. */
export function filterPassages(db: Db, viewer: Viewer, filter: MemoryFilter, nums: number[]): Promise<number[]> {
  return column(
    db,
    sql`select p.num from ${PASSAGE_THEN_MEMORY} and p.num ${oneOf(nums)} and ${memoriesMatching(viewer, filter)}`,
  );
}

function allPassing(viewer: Viewer, filter: MemoryFilter): Sql {
  return sql`select p.num from memories m cross join passages p where p.memory = m.num and ${memoriesMatching(viewer, filter)}`;
}

/** Every passage that passes the filter. */
export function passagesMatching(db: Db, viewer: Viewer, filter: MemoryFilter): Promise<number[]> {
  return column(db, allPassing(viewer, filter));
}

/** The same, unless they are so many that it is cheaper to put `candidates` passages through `filterPassages`. */
export async function passagesIfFew(
  db: Db,
  viewer: Viewer,
  filter: MemoryFilter,
  candidates: number,
): Promise<number[] | undefined> {
  const most = Math.max(ALWAYS_LISTED, candidates);
  const passing = await column<number>(db, sql`${allPassing(viewer, filter)} limit ${most + 1}`);
  return passing.length > most ? undefined : passing;
}

/** In order, whatever their state or author. */
export function passagesBetween(db: Db, from: number, to: number): Promise<StoredPassage[]> {
  return select(db, sql`p.num >= ${from} and p.num < ${to} order by p.num`);
}

export function passageNumsBetween(db: Db, from: number, to: number): Promise<number[]> {
  return column(db, sql`select num from passages where num >= ${from} and num < ${to}`);
}

export function passageNumsOf(db: Db, memories: Pick<MemoryHead, "num">[]): Promise<number[]> {
  return column(db, sql`select num from passages where memory ${oneOf(memories.map((memory) => memory.num))}`);
}

export async function countPassages(db: Db, from = 0, to: number = Number.MAX_SAFE_INTEGER): Promise<number> {
  return (await scalar<number>(db, sql`select count(*) from passages where num >= ${from} and num < ${to}`))!;
}

export async function lastPassage(db: Db): Promise<number> {
  return (await scalar<number | null>(db, sql`select max(num) from passages`)) ?? 0;
}

/** Numbers them from `base`, in the order given. */
export async function insertPassages(
  tx: Db,
  base: number,
  memories: { num: number; text: string; passages: Passage[] }[],
): Promise<void> {
  let next = 0;
  const rows = memories.flatMap(({ num, text, passages }) => {
    // SQL's substr reads the whole text, and counts characters where our offsets count UTF-16 units.
    const needsCopy = text.length > LONGEST_UNCOPIED || (passages.length > 1 && /[\ud800-\udbff]/.test(text));
    return passages.map(({ start, end, heading, page }) => ({
      num: base + next++,
      memory: num,
      start,
      stop: end,
      page,
      heading,
      text: needsCopy ? text.slice(start, end) : null,
    }));
  });
  await tx.insert("passages", rows);
}
