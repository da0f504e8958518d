import type { Db } from "../db/database.ts";
import type { Sql } from "../db/sql.ts";
import { allOf, sql } from "../db/sql.ts";
import type { Batch } from "../runtime/context.ts";
import { logChanges } from "./log.ts";

/** The kind of the entry that says that a batch was undone. */
export const BATCH = "batch";

/** Whether the last word of the log on this batch is that it was undone: 1 or 0. */
export function isUndone(batch: Sql): Sql {
  return sql`coalesce((select case when new_values = '{"undone":true}' then 1 else 0 end from changes
    where target = ${batch} and kind = 'batch' order by seq desc limit 1), 0)`;
}

export function countChanges(batch: Sql): Sql {
  return sql`(select count(*) from changes where batch = ${batch} and kind <> 'batch')`;
}

export interface BatchSummary extends Batch {
  undone: boolean;
  changes: number;
}

export interface BatchFilter {
  id?: string;
  agent?: string;
  since?: number;
  scope?: string;
}

/** Newest first. */
export async function listBatches(
  db: Db,
  { id, agent, since, scope }: BatchFilter,
  limit: number,
  offset = 0,
): Promise<BatchSummary[]> {
  const condition: Sql = allOf(
    id !== undefined && sql`id = ${id}`,
    agent !== undefined && sql`agent = ${agent}`,
    since !== undefined && sql`time >= ${since}`,
    sql`exists (select 1 from changes where batch = batches.id and kind <> 'batch')`,
    scope !== undefined && sql`scope = ${scope}`,
  );
  const rows = await db.all<Batch & { undone: number; changes: number }>(
    sql`select id, agent, operation, time, ${isUndone(sql`batches.id`)} as undone, ${countChanges(sql`batches.id`)} as changes
      from batches where ${condition} order by seq desc limit ${limit} offset ${offset}`,
  );
  return rows.map((row) => ({ ...row, undone: row.undone === 1 }));
}

export async function markUndone(tx: Db, by: Batch, batch: string, undone: boolean): Promise<void> {
  await logChanges(tx, by, [
    { kind: BATCH, target: batch, action: "undo", before: { undone: !undone }, after: { undone } },
  ]);
}
