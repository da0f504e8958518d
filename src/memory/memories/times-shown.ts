import { groupBy } from "../../base/group-by.ts";
import { randomId } from "../../base/ids.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type Save, writeBehindOf } from "../../store/runtime/write-behind.ts";

export interface TimesShown {
  count: number;
  /** When it was last shown. */
  time: number;
}

/** How often results have shown these ids. One that was never shown is absent. */
export async function timesShown(db: Db, ids: string[]): Promise<Map<string, TimesShown>> {
  const rows = await db.all<TimesShown & { target: string }>(
    sql`select target, count, last_shown as time from uses where target ${oneOf(ids)}`,
  );
  return new Map(rows.map(({ target, ...shown }) => [target, shown]));
}

const save: Save<string[]> = (tx, results, { now }) =>
  tx.insert(
    "uses",
    [...groupBy(results.flat(), (id) => id)].map(([target, { length }]) => ({
      target,
      count: length,
      last_shown: now(),
    })),
    sql`on conflict (target) do update set count = uses.count + excluded.count, last_shown = excluded.last_shown`,
  );

export function countShown(context: Context, ids: string[]): void {
  if (ids.length > 0) writeBehindOf(context).add(save, randomId("s"), [...new Set(ids)]);
}
