import { column } from "../db/database.ts";
import { raw, sql } from "../db/sql.ts";
import type { Context } from "../runtime/context.ts";
import { batchAgents } from "./batches.ts";
import { catalogueOf } from "./kind.ts";
import { columnOf, seenBy } from "./rows.ts";

/** Every project or agent that a record of any kind names, among those that the caller may see. An owner sees isolated projects. */
export async function valuesInUse(context: Context, field: "project" | "agent"): Promise<string[]> {
  const { caller } = context;
  const isOwner = caller.access === "owner" && field === "project";
  const viewer = isOwner ? { ...caller, place: {} } : caller;
  const values = new Set(field === "agent" ? await batchAgents(context) : []);
  for (const kind of (await catalogueOf(context)).kinds) {
    const has = (wanted: string): boolean => kind.columns.some(({ name, selection }) => name === wanted && !selection);
    if (!has(field) || !has("state") || kind.list) continue;
    const value = sql`t.${columnOf(kind, field)}`;
    const query = sql`select distinct ${value} from ${raw(kind.table)} t
      where ${value} is not null and t.state <> 'withdrawn' and ${seenBy(kind, viewer, isOwner)}`;
    for (const name of await column<string>(context.db, query)) values.add(name);
  }
  return [...values].sort();
}
