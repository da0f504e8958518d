import { allocate } from "../db/counters.ts";
import { column, type Db, scalar } from "../db/database.ts";
import { allOf, joinSql, oneOf, raw, type Sql, sql } from "../db/sql.ts";
import { type Viewer, visibleTo } from "../records/visibility.ts";
import { nameKey, startsOf } from "../text/names.ts";
import type { Fact, FactPatch, Merge } from "./fact.ts";

const COLUMNS = raw(`f.id, f.state, f.subject, f.predicate, f.object, f.valid_from as "validFrom",
  f.valid_to as "validTo", f.superseded_by as "supersededBy", f.confidence, f.importance, f.source, f.memory, f.agent,
  f.project, f.private, f.recorded_at as "recordedAt", f.updated_at as "updatedAt"`);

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
  memories?: string[];
  withdrawn?: boolean;
}

// An equality, unlike a list of one, lets the engine read the index in order and stop at the limit.
function among(keys: string[]): Sql {
  return keys.length === 1 ? sql`= ${keys[0]!}` : oneOf(keys);
}

function matching(viewer: Viewer, filter: FactFilter): Sql {
  const { ids, subjects, predicate, objects, project, during, memories } = filter;
  const byName = ids !== undefined || project !== undefined;
  return allOf(
    !filter.withdrawn && sql`f.state = 'active'`,
    visibleTo(viewer, "f", byName),
    viewer !== null &&
      sql`f.memory is null or exists (select 1 from memories m where m.id = f.memory
        and m.state in ('active', 'superseded') and ${visibleTo(viewer, "m", byName)})`,
    ids && sql`f.id ${oneOf(ids)}`,
    subjects && sql`f.subject_key ${among(subjects)}`,
    predicate !== undefined && sql`f.predicate_key = ${predicate}`,
    objects && sql`f.object_key ${among(objects)}`,
    project !== undefined && (project === null ? sql`f.project is null` : sql`f.project = ${project}`),
    during && sql`f.valid_from is null or f.valid_from < ${during.to}`,
    during && sql`f.valid_to is null or f.valid_to > ${during.from}`,
    memories && sql`f.memory ${oneOf(memories)}`,
  );
}

const ORDERS = {
  newest: "f.num desc",
  stored: "f.num",
  timeline: "f.valid_from nulls first, f.num",
  important: "f.importance desc, f.num desc",
};

export interface FactPaging {
  order?: keyof typeof ORDERS;
  limit?: number;
  offset?: number;
}

export async function listFacts(db: Db, viewer: Viewer, filter: FactFilter, paging: FactPaging = {}): Promise<Fact[]> {
  const { order = "stored", limit, offset = 0 } = paging;
  const rows = await db.all<Omit<Fact, "private"> & { private: number }>(
    sql`select ${COLUMNS} from facts f where ${matching(viewer, filter)} order by ${raw(ORDERS[order])}
      ${limit === undefined ? sql`` : sql`limit ${limit} offset ${offset}`}`,
  );
  return rows.map((row) => Object.assign(row, { private: row.private === 1 }));
}

export interface PredicateTally {
  predicate: string;
  count: number;
  current: number;
  ended: number;
}

export function tallyPredicates(db: Db, viewer: Viewer, filter: FactFilter, now: number): Promise<PredicateTally[]> {
  return db.all(sql`select min(f.predicate) as predicate, count(*) as count,
      count(case when coalesce(f.valid_from, ${now}) <= ${now} and (f.valid_to is null or f.valid_to > ${now})
        then 1 end) as "current",
      count(case when f.valid_to <= ${now} then 1 end) as ended
    from facts f where ${matching(viewer, filter)} group by f.predicate_key order by 2 desc, 1`);
}

export interface EntityTally {
  key: string;
  name: string;
  count: number;
}

export function tallyEntities(db: Db, viewer: Viewer, filter: FactFilter): Promise<EntityTally[]> {
  const visible = matching(viewer, filter);
  return db.all(sql`select key, min(name) as name, count(*) as count from (
      select f.subject_key as key, f.subject as name from facts f where ${visible}
      union all select f.object_key, f.object from facts f where ${visible}) names
    group by key order by 3 desc, 1`);
}

async function indexNames(tx: Db, keys: string[]): Promise<void> {
  const rows = [...new Set(keys)].map((key) => ({ start: startsOf(key).starts[0]?.[0] ?? 0, length: key.length }));
  await tx.insert("entity_starts", rows, sql`on conflict (start, length) do nothing`);
}

export async function hasNames(db: Db): Promise<boolean> {
  return (await db.all(sql`select start from entity_starts limit 1`)).length > 0;
}

export function lengthsOfNames(db: Db, starts: number[]): Promise<{ start: number; length: number }[]> {
  return db.all(sql`select start, length from entity_starts where start ${oneOf(starts)}`);
}

export async function insertFacts(tx: Db, facts: Fact[]): Promise<void> {
  if (facts.length === 0) return;
  const first = await allocate(tx, "facts", facts.length);
  const rows = facts.map((fact, index) => ({
    num: first + index,
    id: fact.id,
    state: fact.state,
    private: Number(fact.private),
    agent: fact.agent,
    project: fact.project,
    subject: fact.subject,
    subject_key: nameKey(fact.subject),
    predicate: fact.predicate,
    predicate_key: nameKey(fact.predicate),
    object: fact.object,
    object_key: nameKey(fact.object),
    valid_from: fact.validFrom,
    valid_to: fact.validTo,
    superseded_by: fact.supersededBy,
    confidence: fact.confidence,
    importance: fact.importance,
    source: fact.source,
    memory: fact.memory,
    recorded_at: fact.recordedAt,
    updated_at: fact.updatedAt,
  }));
  await tx.insert("facts", rows);
  await indexNames(
    tx,
    rows.flatMap((row) => [row.subject_key, row.object_key]),
  );
}

const PATCHED = { state: "state", validTo: "valid_to", supersededBy: "superseded_by", project: "project" };

export async function patchFact(tx: Db, id: string, patch: FactPatch, time: number): Promise<void> {
  const assignments = Object.entries(patch).map(
    ([field, value]) => sql`${raw(PATCHED[field as keyof FactPatch])} = ${value}`,
  );
  await tx.run(sql`update facts set ${joinSql(assignments, ", ")}, updated_at = ${time} where id = ${id}`);
}

export async function deleteFacts(tx: Db, ids: string[]): Promise<void> {
  await tx.run(sql`delete from facts where id ${oneOf(ids)}`);
}

/** Those of these keys that some fact still uses. */
export function keysInUse(db: Db, keys: string[]): Promise<string[]> {
  return column(
    db,
    sql`select subject_key from facts where subject_key ${oneOf(keys)}
      union select object_key from facts where object_key ${oneOf(keys)}`,
  );
}

/** It rises with every change to the merges, so a process may keep them until then. */
export async function mergesVersion(db: Db): Promise<number> {
  return (await scalar<number>(db, sql`select value from counters where name = 'merges'`)) ?? 0;
}

/** Withdrawn ones too, oldest first. */
export function listMerges(db: Db): Promise<Merge[]> {
  return db.all(sql`select id, state, name, merged_into as "into", agent, time from merges order by time, id`);
}

export async function saveMerges(tx: Db, merges: Merge[]): Promise<void> {
  await allocate(tx, "merges", 1);
  await tx.insert(
    "merges",
    merges.map(({ id, state, name, into, agent, time }) => ({ id, state, name, merged_into: into, agent, time })),
    sql`on conflict (id) do update set state = excluded.state, agent = excluded.agent, time = excluded.time`,
  );
}

export async function deleteMerges(tx: Db, ids: string[]): Promise<void> {
  await allocate(tx, "merges", 1);
  await tx.run(sql`delete from merges where id ${oneOf(ids)}`);
}
