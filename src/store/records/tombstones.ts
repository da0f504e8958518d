import { derivedId } from "../../base/ids.ts";
import type { Db } from "../db/database.ts";
import { scalar } from "../db/database.ts";
import { oneOf, sql } from "../db/sql.ts";
import type { Fields, RecordKind } from "./kind.ts";
import { idOf, sourcesOf } from "./kind.ts";

/** What a purge leaves: a hash, by which the same record is known when it comes again. */
export interface Tombstone {
  digest: string;
  time: number;
}

export function digestsOf(kind: RecordKind, record: object): string[] {
  return [idDigest(idOf(kind, record)), ...(kind.contentDigests?.(record) ?? [])];
}

export function idDigest(id: string): string {
  return derivedId("", id);
}

export function saveTombstones(tx: Db, tombstones: Tombstone[]): Promise<void> {
  const rows = tombstones.map(({ digest, time }) => ({ digest, time }));
  return tx.insert(
    "tombstones",
    rows,
    sql`on conflict (digest) do update set time = excluded.time where excluded.time > tombstones.time`,
  );
}

/** When each of these digests was last purged. */
export async function purgeTimes(db: Db, digests: string[]): Promise<Map<string, number>> {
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

export function tombstonesAfter(db: Db, after: string, limit: number): Promise<Tombstone[]> {
  return db.all(sql`select digest, time from tombstones where digest > ${after} order by digest limit ${limit}`);
}
