import { restsOnMemory, STANDS } from "../../memory/memories/filter.ts";
import { column, type Db, scalar } from "../../store/db/database.ts";
import { allOf, oneOf, raw, type Sql, sql } from "../../store/db/sql.ts";
import { selectRecords } from "../../store/records/rows.ts";
import { EVERYTHING, type Viewer, visibleTo } from "../../store/records/visibility.ts";
import { FOLLOWS_ITS_WORDS } from "./drawn.ts";
import type { Fact, Merge } from "./fact.ts";
import { factTable, mergeRecord } from "./table.ts";

export interface FactFilter {
  ids?: string[];
  /** Keys, as `nameKey` gives them. */
  subjects?: string[];
  predicate?: string;
  objects?: string[];
  /** Null is the global facts alone. */
  project?: string | null;
  /** Those that held at some time in this span. */
  during?: { from: number; to: number };
  /** Global, or of this project. */
  near?: string;
  endedBy?: number;
  memories?: string[];
  withdrawn?: boolean;
}

// An equality, unlike a list of one, lets the engine read the index in order and stop at the limit.
function among(keys: string[]): Sql {
  return keys.length === 1 ? sql`= ${keys[0]!}` : oneOf(keys);
}

function matching(viewer: Viewer, filter: FactFilter): Sql {
  const { ids, subjects, predicate, objects, project, near, during, endedBy, memories } = filter;
  const byName = ids !== undefined || project !== undefined;
  return allOf(
    !filter.withdrawn && sql`t.state = 'active'`,
    visibleTo(viewer, "t", byName),
    viewer !== EVERYTHING && restsOnMemory(sql`t.memory`, sql`${STANDS} and ${visibleTo(viewer, "m", byName)}`),
    viewer !== EVERYTHING && FOLLOWS_ITS_WORDS,
    ids && sql`t.id ${oneOf(ids)}`,
    subjects && sql`t.subject_key ${among(subjects)}`,
    predicate !== undefined && sql`t.predicate_key = ${predicate}`,
    objects && sql`t.object_key ${among(objects)}`,
    project !== undefined && (project === null ? sql`t.project is null` : sql`t.project = ${project}`),
    during && sql`t.valid_from is null or t.valid_from < ${during.to}`,
    during && sql`t.valid_to is null or t.valid_to > ${during.from}`,
    near !== undefined && sql`t.project is null or t.project = ${near}`,
    endedBy !== undefined && sql`t.valid_to <= ${endedBy}`,
    memories && sql`t.memory ${oneOf(memories)}`,
  );
}

const ORDERS = {
  newest: "t.num desc",
  stored: "t.num",
  lastEnded: "t.valid_to desc",
  timeline: "t.valid_from nulls first, t.num",
  important: "t.importance desc, t.num desc",
};

export interface FactPaging {
  order?: keyof typeof ORDERS;
  limit?: number;
  offset?: number;
}

export async function listFacts(db: Db, viewer: Viewer, filter: FactFilter, paging: FactPaging = {}): Promise<Fact[]> {
  const { order = "stored", limit, offset = 0 } = paging;
  const page = limit === undefined ? sql`` : sql`limit ${limit} offset ${offset}`;
  return selectRecords(db, factTable, sql`${matching(viewer, filter)} order by ${raw(ORDERS[order])} ${page}`);
}

export interface PredicateTally {
  predicate: string;
  count: number;
  current: number;
  ended: number;
}

export function tallyPredicates(db: Db, viewer: Viewer, filter: FactFilter, now: number): Promise<PredicateTally[]> {
  return db.all(sql`select min(t.predicate) as predicate, count(*) as count,
      count(case when coalesce(t.valid_from, ${now}) <= ${now} and (t.valid_to is null or t.valid_to > ${now})
        then 1 end) as "current",
      count(case when t.valid_to <= ${now} then 1 end) as ended
    from facts t where ${matching(viewer, filter)} group by t.predicate_key order by 2 desc, 1`);
}

export interface EntityTally {
  key: string;
  name: string;
  count: number;
}

export function tallyEntities(db: Db, viewer: Viewer, filter: FactFilter): Promise<EntityTally[]> {
  const visible = matching(viewer, filter);
  return db.all(sql`select key, min(name) as name, count(*) as count from (
      select t.subject_key as key, t.subject as name from facts t where ${visible}
      union all select t.object_key, t.object from facts t where ${visible}) names
    group by key order by 3 desc, 1`);
}

export async function hasNames(db: Db): Promise<boolean> {
  return (await db.all(sql`select start from entity_starts limit 1`)).length > 0;
}

export function lengthsOfNames(db: Db, starts: number[]): Promise<{ start: number; length: number }[]> {
  return db.all(sql`select start, length from entity_starts where start ${oneOf(starts)}`);
}

/** Those of these keys that some fact still uses, besides the facts in `except`. */
export function keysInUse(db: Db, keys: string[], except: string[]): Promise<string[]> {
  return column(
    db,
    sql`select subject_key from facts where subject_key ${oneOf(keys)} and not id ${oneOf(except)}
    union select object_key from facts where object_key ${oneOf(keys)} and not id ${oneOf(except)}`,
  );
}

/** It rises with every change to the merges, so a process may keep them until then. */
export async function mergesVersion(db: Db): Promise<number> {
  return (await scalar<number>(db, sql`select value from counters where name = 'merges'`)) ?? 0;
}

/** Withdrawn ones too, oldest first. */
export function listMerges(db: Db): Promise<Merge[]> {
  return selectRecords(db, mergeRecord, sql`1 = 1 order by t.time, t.id`);
}

/** Those of these keys that a fact which the viewer may see uses. */
export function keysSeenBy(db: Db, viewer: Viewer, keys: string[]): Promise<string[]> {
  return column(
    db,
    sql`select t.subject_key from facts t where ${matching(viewer, { subjects: keys })}
    union select t.object_key from facts t where ${matching(viewer, { objects: keys })}`,
  );
}
