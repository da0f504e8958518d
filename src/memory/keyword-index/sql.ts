import { allocate } from "../../store/db/counters.ts";
import { column, type Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";

const SLOTS = 2 ** 24;

export interface SegmentShape {
  analyser: number;
  /** How many passage numbers it covers, purged ones included. */
  span: number;
  passages: number;
  terms: number;
  postings: number;
  /** It has 2^bits dictionary blocks. */
  bits: number;
}

/** An immutable piece of the keyword index, for the passages numbered from `base`. */
export interface StoredSegment extends SegmentShape {
  id: number;
  /** It changes with each restore of the store, after which the same ids name other segments. */
  restores: number | null;
  base: number;
}

export function blockKey(segment: number, slot: number): number {
  return segment * SLOTS + slot;
}

export function listSegments(db: Db): Promise<StoredSegment[]> {
  return db.all(sql`select id, analyser, base, span, passages, terms, postings, bits,
    (select value from counters where name = 'restores') as restores from segments where ready = 1 order by base`);
}

export function insertSegment(tx: Db, id: number, base: number, shape: SegmentShape, ready: boolean): Promise<void> {
  const { analyser, span, passages, terms, postings, bits } = shape;
  const state = { ready: Number(ready), written_at: Date.now() };
  return tx.insert("segments", [{ id, ...state, analyser, base, span, passages, terms, postings, bits }]);
}

export async function setTotals(db: Db, id: number, terms: number, postings: number): Promise<void> {
  await db.run(sql`update segments set terms = ${terms}, postings = ${postings} where id = ${id}`);
}

export function insertBlocks(db: Db, segment: number, firstSlot: number, blocks: Uint8Array[]): Promise<void> {
  return db.insert(
    "blocks",
    blocks.map((data, index) => ({ key: blockKey(segment, firstSlot + index), data })),
  );
}

export function fetchBlocks(db: Db, keys: number[]): Promise<{ key: number; data: Uint8Array }[]> {
  return db.all(sql`select key, data from blocks where key ${oneOf(keys)}`);
}

/** Up to `count` blocks in slot order. */
export function blocksFrom(db: Db, segment: number, slot: number, count: number): Promise<Uint8Array[]> {
  const [from, to] = [blockKey(segment, slot), blockKey(segment, Math.min(SLOTS, slot + count))];
  return column(db, sql`select data from blocks where key >= ${from} and key < ${to} order by key`);
}

/** Puts a written segment in place of those that overlap it. False when they are not the expected ones any more. */
export function swapSegments(db: Db, id: number, base: number, span: number, old: StoredSegment[]): Promise<boolean> {
  const replaced = old.map((part) => part.id);
  return db.write(async (tx) => {
    const overlapping = sql`select id from segments where ready = 1 and base < ${base + span} and base + span > ${base}`;
    const current = await column<number>(tx, overlapping);
    if (current.length !== replaced.length || !current.every((other) => replaced.includes(other))) return false;
    if ((await tx.run(sql`update segments set ready = 1 where id = ${id} and written_at > 0`)) === 0) return false;
    await tx.run(sql`update segments set ready = 0, written_at = 0 where id ${oneOf(replaced)}`);
    return true;
  });
}

/** Replaced segments, `abandoned`, and those that a process began before `cutoff` and never finished. */
export function deadSegments(db: Db, cutoff: number, abandoned: number): Promise<number[]> {
  return column(db, sql`select id from segments where ready = 0 and (written_at < ${cutoff} or id = ${abandoned})`);
}

export async function deleteSegment(tx: Db, id: number): Promise<void> {
  if ((await tx.run(sql`delete from segments where id = ${id} and ready = 0`)) === 0) return;
  await tx.run(sql`delete from blocks where key >= ${blockKey(id, 0)} and key < ${blockKey(id + 1, 0)}`);
}

/** The passages whose memories changed project after the move numbered `after`, with the project that each has now. */
export function movedAfter(
  db: Db,
  after: number,
): Promise<{ passage: number; move: number; project: string | null }[]> {
  return db.all(sql`select p.num as passage, r.move, m.project from moved_memories r cross join memories m cross join passages p
    where r.move > ${after} and m.num = r.memory and p.memory = m.num`);
}

/** A segment is never changed, so readers learn here which of its passages' projects are out of date. */
export async function noteMoved(tx: Db, ids: string[]): Promise<void> {
  const move = await allocate(tx, "moves", 1);
  await tx.run(sql`insert into moved_memories (memory, move) select num, cast(${move} as bigint) from memories where id ${oneOf(ids)}
    on conflict (memory) do update set move = excluded.move`);
}
