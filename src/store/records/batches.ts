import { column, type Db } from "../db/database.ts";
import type { Sql } from "../db/sql.ts";
import { allOf, oneOf, sql } from "../db/sql.ts";
import type { Batch, Context } from "../runtime/context.ts";
import { logChanges } from "./log.ts";

/** The kind of the entry that says that a batch was undone. */
export const BATCH = "batch";

/** Whether the last word of the log on this batch is that it was undone: 1 or 0. */
export function isUndone(batch: Sql): Sql {
  return sql`coalesce((select case when new_values = '{"undone":true}' then 1 else 0 end from changes
    where target = ${batch} and kind = 'batch' and action = 'undo' order by seq desc limit 1), 0)`;
}

/** Whether it changed a record that is still here, and is no purge: 1 or 0. Sync and imports bring purges among other changes. */
const IS_REVERSIBLE = sql`case when (operation in ('sync', 'import', 'import_records')
    or not exists (select 1 from changes where batch = batches.id and action = 'purge'))
  and exists (select 1 from changes c where c.batch = batches.id and c.kind <> 'batch'
    and not exists (select 1 from changes p where p.target = c.target and p.action = 'purge' and p.seq >= c.seq))
  then 1 else 0 end`;

export function countChanges(batch: Sql): Sql {
  return sql`(select count(*) from changes where batch = ${batch} and kind <> 'batch')`;
}

export interface BatchSummary extends Batch {
  undone: boolean;
  reversible: boolean;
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
  const rows = await db.all<Batch & { undone: number; reversible: number; changes: number }>(
    sql`select id, agent, operation, time, ${isUndone(sql`batches.id`)} as undone, ${countChanges(sql`batches.id`)} as changes,
      ${IS_REVERSIBLE} as reversible
      from batches where ${condition} order by seq desc limit ${limit} offset ${offset}`,
  );
  return rows.map((row) => ({ ...row, undone: row.undone === 1, reversible: row.reversible === 1 }));
}

export async function markUndone(tx: Db, by: Batch, batch: string, undone: boolean): Promise<void> {
  await logChanges(tx, by, [
    { kind: BATCH, target: batch, action: "undo", before: { undone: !undone }, after: { undone } },
  ]);
}

/** An undo found nothing in it to reverse, so the next plain `undo` goes on to the batch before. */
export async function markPassed(tx: Db, by: Batch, batch: string): Promise<void> {
  await logChanges(tx, by, [{ kind: BATCH, target: batch, action: "pass" }]);
}

export async function passedAmong(db: Db, batches: string[]): Promise<Set<string>> {
  const query = sql`select target from changes c where target ${oneOf(batches)} and action = 'pass'
    and not exists (select 1 from changes where target = c.target and seq > c.seq)`;
  return new Set(await column<string>(db, query));
}

/** The agents whose batches the caller may list and undo. */
export function batchAgents({ db, caller }: Context): Promise<string[]> {
  const isOwner = caller.access === "owner" && !caller.projects;
  return column(db, sql`select distinct agent from batches where ${allOf(!isOwner && sql`agent = ${caller.agent}`)}`);
}
