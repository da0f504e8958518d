import { derivedId } from "../../base/ids.ts";
import { scalar } from "../db/database.ts";
import { sql } from "../db/sql.ts";
import type { Context } from "../runtime/context.ts";
import { isUndone } from "./batches.ts";

/** One request of a run that is sent in several. */
export interface Part {
  /** What the run reads. It is the same when the run is repeated. */
  run?: string;
  last?: boolean;
  dry_run?: boolean;
}

/** Does a part's work. A run that was cut short goes on in its own batch, so that one undo takes back the whole. */
export async function resuming<Result>(
  context: Context,
  { run, last, dry_run }: Part,
  work: () => Promise<Result>,
): Promise<Result> {
  if (run === undefined || dry_run) return work();
  const { db, batch } = context;
  const key = derivedId("", batch.agent, batch.scope, batch.operation, run);
  const begun = await scalar<string>(
    db,
    sql`select batch from unfinished_runs where key = ${key} and ${isUndone(sql`unfinished_runs.batch`)} = 0`,
  );
  if (!begun && !last)
    await db.insert(
      "unfinished_runs",
      [{ key, batch: batch.id }],
      sql`on conflict (key) do update set batch = excluded.batch`,
    );
  if (begun) batch.id = begun;
  const result = await work();
  if (!begun || !last) return result;
  await db.write(async (tx) => {
    await tx.run(sql`delete from unfinished_runs where key = ${key}`);
    // It is the caller's last batch again, whatever was written between the two runs.
    await tx.run(
      sql`update batches set seq = (select max(seq) from changes where batch = ${begun}) where id = ${begun}`,
    );
  });
  return result;
}
