import { ANY_STATE, type Memory, type MemoryFilter } from "../model/memory.ts";
import { column, type Db } from "./database.ts";
import { listMemories } from "./memories.ts";
import { oneOf, sql } from "./sql.ts";
import { memoriesMatching, type Viewer } from "./visibility.ts";

/** The next memories in stored order: at most `limit`, and no more than fit in `bytes` unless the first is larger. */
export async function memoriesAfter(
  db: Db,
  viewer: Viewer,
  filter: MemoryFilter,
  after: number,
  limit: number,
  bytes: number,
): Promise<Memory[]> {
  const sizes = await db.all<{ id: string; size: number }>(
    sql`select m.id, octet_length(m.text) as size from memories m
      where m.num > ${after} and ${memoriesMatching(viewer, filter)} order by m.num limit ${limit}`,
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

export function memoryIdsAfter(db: Db, after: string, limit: number): Promise<string[]> {
  return column(db, sql`select id from memories where id > ${after} order by id limit ${limit}`);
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
