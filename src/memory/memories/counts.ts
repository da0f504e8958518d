// How many active memories there are of each sort, kept with every write, so that counting does not grow with the store.

import { groupBy } from "../../base/group-by.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, raw, type Sql, sql } from "../../store/db/sql.ts";
import type { Memory, MemoryFilter } from "./memory.ts";

/** The memories that are alike in all but `count` and `latest`. A global one has the project "". */
type Sort = Record<"project" | "topic" | "category" | "agent" | "kind", string> &
  Record<"private" | "count" | "latest", number>;

const COUNTED_FIELDS = ["state", "project", "topic", "category", "agent", "private", "time"];
const COUNTED_FILTERS = ["project", "global", "topic", "category", "kinds", "withoutSteps", "agent"];
const LABELS = raw("topic, category, agent, kind, private");

/** The state is disguised, or SQLite would read all of its index of sorts to spare itself the grouping. */
function sortsOf(db: Db, which: Sql): Promise<Sort[]> {
  return db.all(sql`select coalesce(project, '') as project, ${LABELS}, count(*) as count, max(time) as latest
    from memories where ${which} and state || '' = 'active' group by 1, ${LABELS}`);
}

function add(tx: Db, sorts: Sort[]): Promise<void> {
  return tx.insert(
    "memory_counts",
    sorts,
    sql`on conflict (project, ${LABELS}) do update set count = memory_counts.count + excluded.count,
      latest = case when excluded.latest > memory_counts.latest then excluded.latest else memory_counts.latest end`,
  );
}

/** After these have left their sort. */
async function subtract(tx: Db, { project, count, ...sort }: Sort): Promise<void> {
  const alike = sql`topic = ${sort.topic} and category = ${sort.category} and agent = ${sort.agent}
    and kind = ${sort.kind} and private = ${sort.private}`;
  const row = sql`project = ${project} and ${alike}`;
  if ((await tx.run(sql`delete from memory_counts where ${row} and count <= ${count}`)) > 0) return;
  await tx.run(sql`update memory_counts set count = count - ${count}, latest = coalesce(
    (select max(time) from memories where coalesce(project, '') = ${project} and ${alike} and state = 'active'), latest)
    where ${row}`);
}

export function countNew(tx: Db, memories: Memory[]): Promise<void> {
  const sorts = groupBy(
    memories.filter(({ state }) => state === "active"),
    (one) => `${one.project ?? ""}\0${one.topic}\0${one.category}\0${one.agent}\0${one.kind}\0${one.private}`,
  );
  return add(
    tx,
    [...sorts.values()].map((alike) => {
      const { project, topic, category, agent, kind, private: isPrivate } = alike[0]!;
      const latest = alike.reduce((most, { time }) => Math.max(most, time), -Infinity);
      return {
        project: project ?? "",
        topic,
        category,
        agent,
        kind,
        private: Number(isPrivate),
        count: alike.length,
        latest,
      };
    }),
  );
}

/** Changes these fields of some memories, and the counts with them. */
export async function recounting(
  tx: Db,
  ids: string[],
  fields: string[],
  change: () => Promise<unknown>,
): Promise<void> {
  if (!fields.some((field) => COUNTED_FIELDS.includes(field))) return void (await change());
  const before = await sortsOf(tx, sql`id ${oneOf(ids)}`);
  await change();
  for (const sort of before) await subtract(tx, sort);
  await add(tx, await sortsOf(tx, sql`id ${oneOf(ids)}`));
}

export function rebuildCounts(db: Db): Promise<void> {
  return db.write(async (tx) => {
    await tx.run(sql`delete from memory_counts`);
    await add(tx, await sortsOf(tx, sql`1 = 1`));
  });
}

/** Whether the kept counts can answer for this filter. */
export function isCounted(filter: MemoryFilter): boolean {
  return Object.entries(filter).every(
    ([name, value]) => value === undefined || COUNTED_FILTERS.includes(name) || (name === "tags" && value.length === 0),
  );
}

/** A table `m` to which the conditions on memories apply, and how to count the memories in a group of its rows. */
export interface Countable {
  table: Sql;
  count: Sql;
}

export const EACH_MEMORY: Countable = { table: sql`memories m`, count: sql`count(*)` };

export const KEPT_COUNTS: Countable = {
  table: sql`(select nullif(project, '') as project, ${LABELS}, 'active' as state, count, latest as time from memory_counts) m`,
  count: sql`cast(coalesce(sum(m.count), 0) as bigint)`,
};
