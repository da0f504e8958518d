import { column } from "../db/database.ts";
import { raw, sql } from "../db/sql.ts";
import type { Context } from "../runtime/context.ts";
import { catalogueOf } from "./kind.ts";
import { columnOf, seenBy } from "./rows.ts";

/** Every project or agent that a record of any kind names, among those that the caller may see. */
export async function valuesInUse(context: Context, field: "project" | "agent"): Promise<string[]> {
  const values = new Set<string>();
  for (const kind of (await catalogueOf(context)).kinds) {
    const has = (wanted: string): boolean => kind.columns.some(({ name, selection }) => name === wanted && !selection);
    if (!has(field) || !has("state") || kind.list) continue;
    const value = sql`t.${columnOf(kind, field)}`;
    const query = sql`select distinct ${value} from ${raw(kind.table)} t
      where ${value} is not null and t.state <> 'withdrawn' and ${seenBy(kind, context.caller)}`;
    for (const name of await column<string>(context.db, query)) values.add(name);
  }
  return [...values].sort();
}
