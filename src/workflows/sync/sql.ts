import { derivedId } from "../../base/ids.ts";
import type { Db } from "../../store/db/database.ts";
import { column, scalar } from "../../store/db/database.ts";
import { allOf, joinSql, oneOf, raw, sql } from "../../store/db/sql.ts";
import { isUndone } from "../../store/records/batches.ts";
import type { Fields, RecordKind, Scope } from "../../store/records/kind.ts";
import { columnOf } from "../../store/records/rows.ts";
import { HIDDEN, inScope } from "../../store/records/scope.ts";

/** A folder that this store syncs through. */
export interface Folder {
  id: string;
  path: string;
  /** For a team's folder: the project, as the team calls it. */
  project: string | null;
  conversations: number;
  plain: number;
  /** What this store is called there. */
  replica: string;
  /** Where the data folder was, which tells a copy from the original. */
  place: string;
  /** The last change that was sent. */
  sent: number;
  /** While the whole store is being sent: the next page. */
  cursor: string | null;
  /** The batch that holds what was received since, which need not be sent back. */
  batch: string | null;
  /** The state of the tombstones when the files were last checked against them. */
  purges: string;
  /** Files that could not be read whole. */
  waiting: number;
  synced_at: number | null;
  error: string | null;
}

/**
 * `own` was written here, and `adopted` too, in place of another replica's. `begun` may not have reached the disk.
 * `read` is another's. `replaced` is deleted wherever it shows.
 */
export type ParcelState = "begun" | "own" | "adopted" | "read" | "replaced";

export interface ParcelRow {
  id: string;
  state: ParcelState;
  /** Its place among this replica's own, where a later line outdates an earlier. */
  place: number;
  bytes: number;
  /** It is known to hold nothing that was purged. */
  clean: number;
  /** It holds records whose sources have not come, and is read again. */
  early: number;
  time: number;
  /** When it was first found missing. */
  missed_at: number | null;
}

export interface Replica {
  folder: string;
  id: string;
  name: string;
  heard: number;
}

export const SYNC_TABLES = ["sync_folders", "sync_parcels", "sync_marks", "sync_replicas"];

export function listFolders(db: Db): Promise<Folder[]> {
  return db.all(sql`select * from sync_folders order by path`);
}

export function addFolder(db: Db, folder: Folder): Promise<void> {
  return db.insert("sync_folders", [{ ...folder }]);
}

/** Changes the row and the object. */
export async function updateFolder(db: Db, folder: Folder, patch: Partial<Folder>): Promise<void> {
  const changed = Object.entries(patch).filter(([name, value]) => folder[name as keyof Folder] !== value);
  if (changed.length === 0) return;
  const assignments = changed.map(([name, value]) => sql`${raw(`"${name}"`)} = ${value}`);
  await db.run(sql`update sync_folders set ${joinSql(assignments, ", ")} where id = ${folder.id}`);
  Object.assign(folder, patch);
}

export function removeFolder(db: Db, { id }: Folder): Promise<void> {
  return db.write(async (tx) => {
    for (const table of ["sync_parcels", "sync_marks", "sync_replicas"])
      await tx.run(sql`delete from ${raw(table)} where folder = ${id}`);
    await tx.run(sql`delete from sync_folders where id = ${id}`);
  });
}

/** Those with these ids, and all of this replica's own. */
export function listParcels(db: Db, { id }: Folder, ids: string[]): Promise<ParcelRow[]> {
  return db.all(sql`select id, state, place, bytes, clean, early, time, missed_at from sync_parcels
    where folder = ${id} and (state in ('begun', 'own', 'adopted') or id ${oneOf(ids)}) order by place, id`);
}

export function saveParcels(db: Db, { id }: Folder, rows: ParcelRow[]): Promise<void> {
  return db.insert(
    "sync_parcels",
    rows.map((row) => ({ ...row, folder: id })),
    sql`on conflict (folder, id) do update set state = excluded.state, clean = excluded.clean,
      early = excluded.early, missed_at = excluded.missed_at`,
  );
}

export async function doubtParcels(db: Db, { id }: Folder): Promise<void> {
  await db.run(sql`update sync_parcels set clean = 0 where folder = ${id}`);
}

export async function readAgain(db: Db, { id }: Folder): Promise<void> {
  await db.run(sql`update sync_parcels set early = 1 where folder = ${id}`);
}

/** For a kind that is not logged, and so leaves nothing when it is cleared. */
export async function deleteRecord(db: Db, kind: RecordKind, record: Fields): Promise<void> {
  const matches = kind.key.map((name) => sql`${columnOf(kind, name)} = ${record[name] as string}`);
  await db.run(sql`delete from ${raw(kind.table)} where ${allOf(...matches)}`);
}

/** Those of these records that an export of this scope holds. */
export function inScopeAmong(db: Db, kind: RecordKind, scope: Scope, ids: string[]): Promise<string[]> {
  const key = sql`t.${columnOf(kind, kind.key[0]!)}`;
  return column(
    db,
    sql`select ${key} from ${raw(kind.table)} t
      where ${allOf(sql`${key} ${oneOf(ids)}`, inScope(kind, scope, "t"), kind.exported?.(scope))}`,
  );
}

export function privateAmong(db: Db, ids: string[]): Promise<string[]> {
  return column(db, sql`select id from memories where id ${oneOf(ids)} and private = 1`);
}

export function sharedDigest({ type }: RecordKind, id: string): string {
  return derivedId("", type, id);
}

/** Those of these records that a team's folder has held. One that is only being previewed has held none. */
export async function heldByTeam(
  db: Db,
  { id }: Partial<Folder>,
  kind: RecordKind,
  ids: string[],
): Promise<Set<string>> {
  const digests = ids.map((one) => sharedDigest(kind, one));
  const marks = await findMarks(db, { id: id ?? "" }, "shared", digests);
  return new Set(ids.filter((_, at) => marks.has(digests[at]!)));
}

const ARRIVAL = sql`changes first cross join batches b
  where first.action in ('add', 'created') and b.id = first.batch and b.operation = 'sync'`;

/** Those of these records, or pages by their ids, that came to this store by a sync. */
export async function arrivedBySync(db: Db, targets: string[]): Promise<Set<string>> {
  if (targets.length === 0) return new Set();
  return new Set(await column<string>(db, sql`select first.target from ${ARRIVAL} and first.target ${oneOf(targets)}`));
}

/** How many records that were made in this store a batch hid. A page counts by its indexed copy. */
export async function hidingsIn(db: Db, batch: string): Promise<number> {
  const hides = HIDDEN.map((state) => sql`c.new_values like ${`%"state":"${state}"%`}`);
  const count = await scalar<number>(
    db,
    sql`select count(distinct c.target) from changes c where c.batch = ${batch} and (${joinSql(hides, " or ")})
      and not exists (select 1 from memories where id = c.target and state = 'active')
      and not exists (select 1 from ${ARRIVAL} and first.target = c.target)`,
  );
  return Number(count);
}

/** The batches that made the last change to any of these. */
export function lastBatchesOf(db: Db, targets: string[]): Promise<string[]> {
  return column(
    db,
    sql`select distinct batch from changes where seq in (select max(seq) from changes where target ${oneOf(targets)} group by target)`,
  );
}

/** The syncs that were undone since this folder's last run, and still are, with the batch that undid each. Latest first. */
export function undoneSyncs(db: Db, { sent }: Folder): Promise<{ batch: string; by: string }[]> {
  return db.all(sql`select c.target as batch, c.batch as "by" from changes c cross join batches b
    where c.seq > ${sent} and c.kind = 'batch' and b.id = c.target and b.operation = 'sync' and ${isUndone(sql`b.id`)} = 1
      and c.seq = (select max(seq) from changes where target = c.target)
      and not exists (select 1 from batches where id = c.batch and operation = 'sync') order by c.seq desc`);
}

/** The syncs since a time that hid records of this store's, and were not undone. */
export function hidingSyncs(db: Db, { id }: Folder, since: number): Promise<{ batch: string; time: number }[]> {
  return db.all(sql`select digest as batch, time from sync_marks
    where folder = ${id} and sort = 'hid' and time >= ${since} and ${isUndone(sql`sync_marks.digest`)} = 0 order by time`);
}

/** It differs after an agent's working state has changed, which leaves nothing in the log. */
export async function scratchStamp(db: Db): Promise<string> {
  return JSON.stringify(await db.all(sql`select count(*) as n, max(time) as last from working_states`));
}

/** Those of these origins or conversations that hold a memory which is private or lies outside the project. */
export function heldOutside(db: Db, project: string, by: "origin" | "conversation", keys: string[]): Promise<string[]> {
  return column(
    db,
    sql`select distinct ${raw(by)} from memories where ${raw(by)} ${oneOf(keys)}
      and (private = 1 or project is null or project <> ${project})`,
  );
}

/** The memories that name a successor which is not stored here. */
export function orphanedMemories(db: Db): Promise<{ id: string; successor: string }[]> {
  return db.all(sql`select id, superseded_by as successor from memories m where superseded_by is not null
    and not exists (select 1 from memories where id = m.superseded_by)`);
}

/** Forgets other replicas' files, and replaced ones, that left the folder long ago. */
export async function pruneParcels(db: Db, { id }: Folder, present: string[], before: number): Promise<void> {
  await db.run(sql`delete from sync_parcels where folder = ${id} and state in ('read', 'replaced')
    and time < ${before} and not id ${oneOf(present)}`);
}

/** When each of these digests was marked. A sort is a set of digests, such as those of the lines that a folder holds. */
export async function findMarks(
  db: Db,
  { id }: Pick<Folder, "id">,
  sort: string,
  digests: string[],
): Promise<Map<string, number>> {
  if (digests.length === 0) return new Map();
  const rows = await db.all<{ digest: string; time: number }>(
    sql`select digest, time from sync_marks where folder = ${id} and sort = ${sort} and digest ${oneOf(digests)}`,
  );
  return new Map(rows.map(({ digest, time }) => [digest, time]));
}

export function listMarks(db: Db, { id }: Folder, sort: string): Promise<string[]> {
  return column(db, sql`select digest from sync_marks where folder = ${id} and sort = ${sort}`);
}

export async function earliestMark(db: Db, { id }: Partial<Folder>, sort: string): Promise<number | undefined> {
  return (
    (await scalar<number | null>(
      db,
      sql`select min(time) from sync_marks where folder = ${id ?? ""} and sort = ${sort}`,
    )) ?? undefined
  );
}

export async function countMarks(db: Db, { id }: Folder, sorts: string[]): Promise<number> {
  return Number(await scalar(db, sql`select count(*) from sync_marks where folder = ${id} and sort ${oneOf(sorts)}`));
}

export async function saveMarks(
  db: Db,
  { id }: Folder,
  sort: string,
  marks: { digest: string; time?: number }[],
): Promise<void> {
  const latest = new Map<string, number>();
  for (const { digest, time = 0 } of marks) latest.set(digest, Math.max(time, latest.get(digest) ?? 0));
  if (latest.size === 0) return;
  await db.insert(
    "sync_marks",
    [...latest].map(([digest, time]) => ({ folder: id, sort, digest, time })),
    sql`on conflict (folder, sort, digest) do update set time = excluded.time where excluded.time > sync_marks.time`,
  );
}

export async function removeMarks(db: Db, { id }: Folder, sort: string, digests?: string[]): Promise<void> {
  if (digests?.length === 0) return;
  const only = digests ? sql`and digest ${oneOf(digests)}` : sql``;
  await db.run(sql`delete from sync_marks where folder = ${id} and sort = ${sort} ${only}`);
}

export function listReplicas(db: Db): Promise<Replica[]> {
  return db.all(sql`select folder, id, name, heard from sync_replicas order by heard desc, id`);
}

/** A time in the future came from a wrong clock, and gives way to any other. */
export function saveReplica(db: Db, replica: Replica, now: number): Promise<void> {
  return db.insert(
    "sync_replicas",
    [{ ...replica }],
    sql`on conflict (folder, id) do update set name = excluded.name, heard = excluded.heard
      where excluded.heard > sync_replicas.heard or sync_replicas.heard > ${now}`,
  );
}

/** The next changes to send. `isEcho` marks those that came from the folder. */
export function changesToSend(
  db: Db,
  { sent, batch }: Folder,
  limit: number,
): Promise<{ seq: number; kind: string; target: string; isEcho: number }[]> {
  return db.all(sql`select seq, kind, target,
    case when batch = ${batch ?? ""} and merged_clocks is not null then 1 else 0 end as "isEcho"
    from changes where seq > ${sent} order by seq limit ${limit}`);
}

/** It differs after any purge, made here or heard of. */
export async function purgeStamp(db: Db, { id }: Folder): Promise<string> {
  const [row] = await db.all<Record<string, number>>(sql`select count(*) as n, coalesce(sum(time % 1000003), 0) as sum
    from (select time from tombstones union all select time from sync_marks where folder = ${id} and sort = 'purged') as t`);
  return Number(row!.n) > 0 ? `${row!.n} ${row!.sum}` : "";
}
