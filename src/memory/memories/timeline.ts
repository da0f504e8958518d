import type { Db } from "../../store/db/database.ts";
import { raw, sql } from "../../store/db/sql.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import { memoriesMatching } from "./filter.ts";
import type { Memory, MemoryHead } from "./memory.ts";
import { HEAD_COLUMNS, type HeadRow, toHead } from "./sql.ts";

/** Every time zone's midnight falls on a quarter of an hour. */
const QUARTER_MS = 900_000;

/** How many active memories were stored in each quarter of an hour since then. */
export function countArrivals(db: Db, caller: Caller, since: number): Promise<{ time: number; count: number }[]> {
  return db.all(sql`select m.stored_at - m.stored_at % ${raw(String(QUARTER_MS))} as time, count(*) as count
    from memories m where m.stored_at >= ${since} and ${memoriesMatching(caller, { withoutSteps: true })} group by 1`);
}

/** The messages on one side of a message, the nearest first. */
export async function messagesBeside(
  db: Db,
  caller: Caller,
  { conversation, time, num }: MemoryHead,
  side: "before" | "after",
  limit: number,
): Promise<Memory[]> {
  const [compare, order] = side === "before" ? [raw("<"), raw("desc")] : [raw(">"), raw("asc")];
  const rows = await db.all<HeadRow<{ text: string }>>(sql`select ${HEAD_COLUMNS}, m.text from memories m
    where ${memoriesMatching(caller, { chat: conversation!, withoutSteps: true })} and (m.time, m.num) ${compare} (${time}, ${num})
    order by m.time ${order}, m.num ${order} limit ${limit}`);
  return rows.map(toHead);
}
