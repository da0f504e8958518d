import { type Db, scalar } from "../../store/db/database.ts";
import { allOf, oneOf, raw, type Sql, sql } from "../../store/db/sql.ts";
import { projectDigest, purgeTimes } from "../../store/records/tombstones.ts";
import { projectOpenTo } from "../../store/records/visibility.ts";
import { type Caller, PERSON } from "../../store/runtime/caller.ts";

export type UsageRow = {
  id: string;
  time: number;
  kind: "search" | "wake_up" | "recall";
  agent: string;
  project: string | null;
  weak: number;
  tokens: number;
  /** Only of a search that found nothing. */
  query: string | null;
};

const QUARTER_HOUR = 900_000;

/** An owner sees every agent's use, and an agent its own. */
function seenBy(viewer: Caller, since: number): Sql {
  return allOf(
    sql`time >= ${since}`,
    viewer.access !== "owner" && sql`agent = ${viewer.agent}`,
    projectOpenTo(viewer, sql`project`, false),
  );
}

export function saveUsage(tx: Db, rows: UsageRow[]): Promise<void> {
  return tx.insert("usage", rows, sql`on conflict (id) do nothing`);
}

export function dropUsageBefore(db: Db, time: number): Promise<number> {
  return db.run(sql`delete from usage where time < ${time}`);
}

export async function hasUsageBefore(db: Db, time: number): Promise<boolean> {
  return (await scalar(db, sql`select time from usage where time < ${time} limit 1`)) !== undefined;
}

export function notePurge(tx: Db, time: number): Promise<void> {
  const row = { name: "purged_at", value: Math.round(time) };
  return tx.insert("counters", [row], sql`on conflict (name) do update set value = excluded.value`);
}

export async function wasPurgeSince(db: Db, time: number): Promise<boolean> {
  return (
    (await scalar(db, sql`select value from counters where name = 'purged_at' and value >= ${time}`)) !== undefined
  );
}

/** A row that waited to be saved while its project was purged must not bring the name back. */
export async function withoutPurgedProjects<Row extends { project: string | null; time: number }>(
  db: Db,
  rows: Row[],
): Promise<Row[]> {
  const names = [...new Set(rows.flatMap(({ project }) => project ?? []))];
  const times = await purgeTimes(
    db,
    names.map((name) => projectDigest(name)),
  );
  if (times.size === 0) return rows;
  const isPurged = ({ project, time }: Row): boolean => (times.get(projectDigest(project ?? "")) ?? -1) >= time;
  return rows.map((row) => (isPurged(row) ? { ...row, project: null } : row));
}

export function keptQueries(db: Db): Promise<{ id: string; query: string }[]> {
  return db.all(sql`select id, query from usage where query is not null`);
}

export async function eraseQueries(tx: Db, ids: string[]): Promise<void> {
  await tx.run(sql`update usage set query = null where id ${oneOf(ids)}`);
}

/** By the quarter of an hour, which lies within one day in every time zone. */
export function usageTallies(
  db: Db,
  viewer: Caller,
  since: number,
): Promise<(Pick<UsageRow, "time" | "kind" | "weak" | "tokens"> & { count: number })[]> {
  return db.all(sql`select min(time) as time, kind, count(*) as count, cast(sum(weak) as bigint) as weak,
      cast(sum(tokens) as bigint) as tokens
    from usage where ${seenBy(viewer, since)} group by time / ${raw(String(QUARTER_HOUR))}, kind order by 1`);
}

export function missedQueries(
  db: Db,
  viewer: Caller,
  since: number,
  limit: number,
): Promise<{ query: string; count: number; time: number }[]> {
  // What an agent asked is as much its own as a private note, so only the person sees everyone's.
  const whose = allOf(viewer.agent !== PERSON && sql`agent = ${viewer.agent}`);
  return db.all(sql`select query, count(*) as count, max(time) as time from usage
    where query is not null and ${whose} and ${seenBy(viewer, since)} group by query order by 3 desc, 1 limit ${limit}`);
}
