import { type Db, first, scalar } from "../../store/db/database.ts";
import { oneOf, type Sql, sql } from "../../store/db/sql.ts";

/** That a connection knows a record as it stood at this point of the change log. */
export type Known = { connection: string; target: string; seq: number; time: number };

export function saveKnown(tx: Db, known: Known[]): Promise<void> {
  const conflict = sql`on conflict (connection, target) do update set seq = excluded.seq, time = excluded.time`;
  return tx.insert("shown", known, conflict);
}

export async function dropKnownBefore(tx: Db, time: number): Promise<void> {
  await tx.run(sql`delete from shown where time < ${time}`);
}

export async function earliestKnown(db: Db, connection: string): Promise<number | undefined> {
  return (
    (await scalar<number | null>(db, sql`select min(seq) from shown where connection = ${connection}`)) ?? undefined
  );
}

const CHANGES_LOOKED_AT = 200;

export interface LogEnd {
  seq: number;
  /** Every change after this one is an addition, which touches nothing that was shown. */
  altered: number;
}

export async function logEnd(db: Db): Promise<LogEnd> {
  return (await first<LogEnd>(
    db,
    sql`select e.seq, coalesce((select max(seq) from changes where seq > e.seq - ${CHANGES_LOOKED_AT} and action <> 'add'),
      e.seq - ${CHANGES_LOOKED_AT}) as altered from (select coalesce(max(seq), 0) as seq from changes) e`,
  ))!;
}

export interface Touch {
  seq: number;
  kind: string;
  /** 1 for a change to the memory that a fact rests on. */
  isSource: number;
  target: string;
  agent: string;
  time: number;
  batch: string;
  /** From what was saved. */
  shownAt: number | null;
  ownBatch: number | null;
}

/** The changes in (after, through] to what a connection was shown, saved or among `unsaved`. Oldest first. */
export function touchesOf(
  db: Db,
  connection: string,
  unsaved: string[],
  after: number,
  through: number,
): Promise<Touch[]> {
  const touching = (kind: Sql, target: Sql, joined: Sql, condition: Sql): Sql =>
    sql`select c.seq, ${kind} as kind, ${target} as target,
      case when ${target} = c.target then 0 else 1 end as "isSource", c.batch, b.agent, b.time, s.seq as "shownAt",
        (select own.seq from shown own where own.connection = ${connection} and own.target = c.batch) as "ownBatch"
      from changes c ${joined} left join shown s on s.connection = ${connection} and s.target = ${target}
        left join batches b on b.id = c.batch
      where c.seq > ${after} and c.seq <= ${through} and c.action <> 'add' and ${condition}
        and (c.action <> 'update' or c.new_values like '%"state"%')
        and (s.seq is not null or ${target} ${oneOf(unsaved)})`;
  const direct = touching(sql`c.kind`, sql`c.target`, sql``, sql`c.kind <> 'batch'`);
  const derived = touching(sql`'fact'`, sql`f.id`, sql`cross join facts f`, sql`f.memory = c.target`);
  return db.all(sql`${direct} union all ${derived} order by 1`);
}
