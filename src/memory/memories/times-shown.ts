import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";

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
  return new Map(rows.map(({ target, ...use }) => [target, use]));
}

export function addTimesShown(tx: Db, uses: Map<string, TimesShown>): Promise<void> {
  return tx.insert(
    "uses",
    [...uses].map(([target, { count, time }]) => ({ target, count, last_shown: time })),
    sql`on conflict (target) do update set count = uses.count + excluded.count, last_shown = excluded.last_shown`,
  );
}
