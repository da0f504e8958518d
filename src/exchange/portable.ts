import { column, type Db } from "../db/database.ts";
import { allOf, oneOf, raw, type Sql, sql } from "../db/sql.ts";
import { ANY_STATE, type Memory } from "../memories/memory.ts";
import { listMemories } from "../memories/sql.ts";
import { visibleTo } from "../records/visibility.ts";
import type { Caller } from "../runtime/caller.ts";

/** What an export is limited to. */
export interface Scope {
  viewer: Caller;
  project?: string;
  agent?: string;
}

/** An owner's export holds the isolated projects too, wherever it is run: one without them would look whole. */
export function inScope({ viewer, project, agent }: Scope, table: string): Sql {
  const isOwner = viewer.access === "owner";
  return allOf(
    visibleTo(isOwner ? { ...viewer, place: {} } : viewer, table, isOwner || project !== undefined),
    project !== undefined && sql`${raw(table)}.project = ${project}`,
    agent !== undefined && sql`${raw(table)}.agent = ${agent}`,
  );
}

/**
 * The next memories in stored order: at most `limit`, and no more than fit in `bytes` unless the first is larger.
 * A page's indexed copy is left out, since its file owns it.
 */
export async function memoriesAfter(
  db: Db,
  scope: Scope,
  after: number,
  limit: number,
  bytes: number,
): Promise<Memory[]> {
  const sizes = await db.all<{ id: string; size: number }>(
    sql`select m.id, octet_length(m.text) as size from memories m
      where m.num > ${after} and m.kind <> 'page' and ${inScope(scope, "m")} order by m.num limit ${limit}`,
  );
  const ids: string[] = [];
  let used = 0;
  for (const { id, size } of sizes) {
    used += size;
    if (used > bytes && ids.length > 0) break;
    ids.push(id);
  }
  return listMemories(db, null, { ids, states: ANY_STATE });
}

export function idsAfter(db: Db, table: "memories" | "facts", after: string, limit: number): Promise<string[]> {
  return column(db, sql`select id from ${raw(table)} where id > ${after} order by id limit ${limit}`);
}

export interface Tombstone {
  digest: string;
  time: number;
}

export function tombstonesAfter(db: Db, after: string, limit: number): Promise<Tombstone[]> {
  return db.all(sql`select digest, time from tombstones where digest > ${after} order by digest limit ${limit}`);
}

export function knownDigests(db: Db, digests: string[]): Promise<string[]> {
  return column(db, sql`select digest from tombstones where digest ${oneOf(digests)}`);
}

export function saveTombstones(db: Db, tombstones: Tombstone[]): Promise<void> {
  const rows = tombstones.map(({ digest, time }) => ({ digest, time }));
  return db.insert("tombstones", rows, sql`on conflict (digest) do nothing`);
}
