import { allocate } from "../db/counters.ts";
import { type Db, scalar } from "../db/database.ts";
import { allOf, oneOf, type Sql, sql } from "../db/sql.ts";
import type { Batch } from "../runtime/context.ts";
import type { Change, LoggedChange } from "./change.ts";

/** Call it in the transaction that makes the changes. */
export async function logChanges(tx: Db, batch: Batch, changes: Change[]): Promise<void> {
  if (changes.length === 0) return;
  const seq = await allocate(tx, "changes", changes.length);
  const { id, agent, operation, time, scope = null } = batch;
  await tx.insert("batches", [{ id, seq, agent, operation, time, scope }], sql`on conflict (id) do nothing`);
  await tx.insert(
    "changes",
    changes.map(({ kind, target, action, before, after }, index) => ({
      seq: seq + index,
      batch: id,
      kind,
      target,
      action,
      old_values: before ? JSON.stringify(before) : null,
      new_values: after ? JSON.stringify(after) : null,
    })),
  );
}

export interface ChangeFilter {
  batch?: string;
  targets?: string[];
  kind?: string;
  /** Bounds on `seq`, both exclusive. */
  after?: number;
  before?: number;
}

type ChangeRow = Omit<LoggedChange, "before" | "after"> & { oldValues: string | null; newValues: string | null };

export async function listChanges(
  db: Db,
  filter: ChangeFilter,
  order: "oldest" | "newest",
  limit: number,
): Promise<LoggedChange[]> {
  const { batch, targets, kind, after, before } = filter;
  const condition = allOf(
    batch !== undefined && sql`c.batch = ${batch}`,
    targets && sql`c.target ${oneOf(targets)}`,
    kind !== undefined && sql`c.kind = ${kind}`,
    after !== undefined && sql`c.seq > ${after}`,
    before !== undefined && sql`c.seq < ${before}`,
  );
  const rows = await db.all<ChangeRow>(
    sql`select c.seq, c.batch, c.kind, c.target, c.action, c.old_values as "oldValues", c.new_values as "newValues",
      b.agent, b.time from changes c cross join batches b where b.id = c.batch and ${condition}
      order by c.seq ${order === "newest" ? sql`desc` : sql`asc`} limit ${limit}`,
  );
  return rows.map(({ oldValues, newValues, ...change }) => ({
    ...change,
    before: oldValues ? JSON.parse(oldValues) : undefined,
    after: newValues ? JSON.parse(newValues) : undefined,
  }));
}

/** Numbers rise in commit order, so this serves as a watermark. */
export async function lastChange(db: Db): Promise<number> {
  return (await scalar<number | null>(db, sql`select max(seq) from changes`)) ?? 0;
}

/** For a purge: the log keeps that something happened to these, and nothing of what. */
export async function blankChanges(tx: Db, targets: string[]): Promise<void> {
  await tx.run(sql`update changes set old_values = null, new_values = null where target ${oneOf(targets)}`);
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
    scope !== undefined && sql`scope = ${scope}`,
  );
  const rows = await db.all<Batch & { undone: number; changes: number }>(
    sql`select id, agent, operation, time, undone, (select count(*) from changes where batch = batches.id) as changes
      from batches where ${condition} order by seq desc limit ${limit} offset ${offset}`,
  );
  return rows.map((row) => ({ ...row, undone: row.undone === 1 }));
}

export async function markUndone(db: Db, batch: string): Promise<void> {
  await db.run(sql`update batches set undone = 1 where id = ${batch}`);
}
