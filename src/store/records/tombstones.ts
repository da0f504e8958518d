import { derivedId } from "../../base/ids.ts";
import type { Db } from "../db/database.ts";
import { scalar } from "../db/database.ts";
import { allOf, oneOf, sql } from "../db/sql.ts";
import type { Fields, RecordKind, Scope } from "./kind.ts";
import { idOf, sourcesOf } from "./kind.ts";

/** What a purge leaves: a hash, by which the same record is known when it comes again. */
export interface Tombstone {
  digest: string;
  time: number;
  /** The record that it stands for, where that is known. Only digests of its project and agent are kept. */
  of?: { project?: string | null; agent?: string; private?: boolean };
}

export function digestsOf(kind: RecordKind, record: object): string[] {
  return [idDigest(idOf(kind, record)), ...(kind.contentDigests?.(record) ?? [])];
}

export function idDigest(id: string): string {
  return derivedId("", id);
}

export function saveTombstones(tx: Db, tombstones: Tombstone[]): Promise<void> {
  const rows = tombstones.map(({ digest, time, of }) => ({
    digest,
    time,
    of_project: of?.project ? idDigest(of.project) : null,
    of_agent: of?.agent ? idDigest(of.agent) : null,
    private: Number(of?.private ?? false),
  }));
  return tx.insert(
    "tombstones",
    rows,
    sql`on conflict (digest) do update set time = excluded.time where excluded.time > tombstones.time`,
  );
}

/** When each of these digests was last purged. */
export async function purgeTimes(db: Db, digests: string[]): Promise<Map<string, number>> {
  if (digests.length === 0) return new Map();
  const rows = await db.all<Tombstone>(sql`select digest, time from tombstones where digest ${oneOf(digests)}`);
  return new Map(rows.map(({ digest, time }) => [digest, time]));
}

function digestsAndSources(kind: RecordKind, record: object): string[] {
  return [...digestsOf(kind, record), ...sourcesOf(kind, record as Fields).map(idDigest)];
}

export async function wasAnyPurged(db: Db): Promise<boolean> {
  return (await scalar(db, sql`select 1 from tombstones limit 1`)) !== undefined;
}

/** Those that were purged, or that derive from something that was. */
export async function purgedAmong<Stored extends object>(
  db: Db,
  kind: RecordKind,
  records: Stored[],
): Promise<Set<Stored>> {
  if (!(await wasAnyPurged(db))) return new Set();
  const digests = records.map((record) => digestsAndSources(kind, record));
  const found = await purgeTimes(db, digests.flat());
  return new Set(records.filter((_, at) => digests[at]!.some((digest) => found.has(digest))));
}

/** With a scope, only those of records that an export of that scope would have held. */
export function tombstonesAfter(db: Db, after: string, limit: number, scope?: Scope): Promise<Tombstone[]> {
  const inScope = allOf(
    scope?.project !== undefined && sql`of_project = ${idDigest(scope.project)}`,
    scope?.agent !== undefined && sql`of_agent = ${idDigest(scope.agent)}`,
    scope?.share && sql`of_project is not null and private = 0`,
  );
  return db.all(
    sql`select digest, time from tombstones where digest > ${after} and ${inScope} order by digest limit ${limit}`,
  );
}

export function allTombstones(db: Db): Promise<Tombstone[]> {
  return tombstonesAfter(db, "", Number.MAX_SAFE_INTEGER);
}

/** Those that this store lacks, or holds with an earlier time. */
export async function newsAmong(db: Db, tombstones: Tombstone[]): Promise<Tombstone[]> {
  const known = await purgeTimes(
    db,
    tombstones.map(({ digest }) => digest),
  );
  return tombstones.filter(({ digest, time }) => (known.get(digest) ?? -Infinity) < time);
}

/** What a purged project leaves. With `isolated`, it says that a project of that name is to be isolated again. */
export function projectDigest(name: string, mark: "purged" | "isolated" = "purged"): string {
  return derivedId("", "project", mark, name);
}

/** It differs after any purge, and is empty before the first. */
export async function tombstoneStamp(db: Db): Promise<string> {
  const [row] = await db.all<{ n: number; sum: number }>(
    sql`select count(*) as n, sum(time % 1000003) as sum from tombstones`,
  );
  return row!.n > 0 ? `${row!.n} ${row!.sum}` : "";
}
