import { groupBy } from "../../base/group-by.ts";
import { column, type Db } from "../../store/db/database.ts";
import { oneOf, type Sql, sql } from "../../store/db/sql.ts";
import { EVERYTHING, type Viewer } from "../../store/records/visibility.ts";
import { amendEach } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { memoriesMatching } from "./filter.ts";
import type { MemoryHead } from "./memory.ts";
import { listHeads } from "./sql.ts";
import { memoryTable } from "./table.ts";

/** All that `step` leads to from these ids, at any remove, the nearest first. */
async function reachable(db: Db, ids: string[], step: (last: Sql) => Sql): Promise<string[]> {
  const found = new Set(ids);
  const start = found.size;
  for (let last = ids; last.length > 0; )
    last = (await column<string>(db, step(oneOf(last)))).filter((id) => !found.has(id) && found.add(id));
  return [...found].slice(start);
}

/** What these took the place of. One that is current again, since its correction was taken back, is not among them. */
export function replacedVersions(db: Db, ids: string[]): Promise<string[]> {
  return reachable(
    db,
    ids,
    (last) => sql`select id from memories where superseded_by ${last}
      union select m.id from corrections c cross join memories m
        where c.memory ${last} and m.id = c.corrected and m.superseded_by is not null`,
  );
}

/** What these corrected, whatever became of it. */
export function earlierVersions(db: Db, ids: string[]): Promise<string[]> {
  return reachable(
    db,
    ids,
    (last) => sql`select id from memories where superseded_by ${last}
      union select corrected from corrections where memory ${last}`,
  );
}

/** What corrected these, whatever became of it. */
export function laterVersions(db: Db, ids: string[]): Promise<string[]> {
  return reachable(
    db,
    ids,
    (last) => sql`select superseded_by from memories where id ${last} and superseded_by is not null
      union select memory from corrections where corrected ${last}`,
  );
}

/** The earlier versions of these, and every correction of those or of these. */
export async function otherVersions(db: Db, ids: string[]): Promise<string[]> {
  const earlier = await earlierVersions(db, ids);
  return [...earlier, ...(await laterVersions(db, [...ids, ...earlier]))];
}

/** The correction that stands in this memory's place now. */
export async function standingCorrection(db: Db, viewer: Viewer, id: string): Promise<string | undefined> {
  return (await listHeads(db, viewer, { ids: await laterVersions(db, [id]) })).at(-1)?.id;
}

/** Makes `id` take the place of those of `others` that are current. */
export async function replaceCurrent(
  context: Context,
  tx: Db,
  viewer: Viewer,
  id: string,
  others: string[],
): Promise<void> {
  const heads = await listHeads(tx, viewer, { ids: others });
  await amendEach(context, tx, memoryTable, heads, "supersede", { state: "superseded", supersededBy: id });
}

/** For memories that are current again: a text and its correction are never both, and the correction wins. */
export async function settleRevived(context: Context, tx: Db, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const linked = sql`select memory from corrections where memory ${oneOf(ids)}
    union select corrected from corrections where corrected ${oneOf(ids)}`;
  for (const id of await column<string>(tx, linked)) {
    const later = await standingCorrection(tx, EVERYTHING, id);
    await replaceCurrent(context, tx, EVERYTHING, later ?? id, later ? [id] : await earlierVersions(tx, [id]));
  }
}

/**
 * The current memories that go back to one and the same, at any remove, as when two stores each corrected it.
 * `originals` narrows the look to what came of those.
 */
export async function rivalGroups(db: Db, viewer: Viewer, originals?: string[]): Promise<string[][]> {
  const forks = sql`select corrected from corrections where ${originals ? sql`corrected ${oneOf(originals)}` : sql`1 = 1`}
    group by corrected having count(*) > 1`;
  const rows = await db.all<{ fork: string; id: string }>(sql`with recursive later (fork, id) as (
      select corrected, memory from corrections where corrected in (${forks})
      union select later.fork, c.memory from later cross join corrections c where c.corrected = later.id)
    select later.fork, m.id from later cross join memories m
    where m.id = later.id and ${memoriesMatching(viewer, {})} order by m.time, m.id`);
  const groups = [...groupBy(rows, ({ fork }) => fork).values()].map((alike) => alike.map(({ id }) => id));
  const seen = new Set<string>();
  // A fork within a fork holds nothing that the larger does not.
  return groups
    .sort((a, b) => b.length - a.length)
    .filter((ids) => ids.length > 1 && ids.filter((id) => !seen.has(id) && seen.add(id)).length > 0);
}

/** For each of these that has any, the other corrections of the same memory that are current too. */
export async function rivalsOf(db: Db, viewer: Viewer, ids: string[]): Promise<Map<string, string[]>> {
  const earlier = await earlierVersions(db, ids);
  const groups = earlier.length > 0 ? await rivalGroups(db, viewer, earlier) : [];
  return new Map(
    ids.flatMap((id) => {
      const rivals = groups.flatMap((group) => (group.includes(id) ? group.filter((other) => other !== id) : []));
      return rivals.length > 0 ? [[id, rivals]] : [];
    }),
  );
}

/** One rival for each of these that has any. Only a correction costs a query. */
export async function rivalCorrections(db: Db, viewer: Viewer, heads: MemoryHead[]): Promise<Map<string, string>> {
  const ids = heads.flatMap(({ id, state, context }) => (state === "active" && context?.corrects ? id : []));
  return new Map([...(await rivalsOf(db, viewer, ids))].map(([id, rivals]) => [id, rivals[0]!]));
}
