import { randomId } from "../../base/ids.ts";
import { column, type Db, first, scalar } from "../../store/db/database.ts";
import { oneOf, type Sql, sql } from "../../store/db/sql.ts";
import { type Viewer, visibleTo } from "../../store/records/visibility.ts";
import { addToPgvector, dropPgvector, hasPgvectorTable, removeFromPgvector } from "./pgvector.ts";

/** The one model whose vectors the store holds. */
export interface Space {
  model: string;
  /** Changes whenever a vector is removed or replaced, which outdates every copy of them. */
  stamp: string;
  dimensions: number;
  /** The model's vectors of fixed texts that mean nothing to anyone, end to end. */
  decoys: Float32Array;
  /** Every passage up to this one has been tried. */
  last: number;
  /** How many later ones have been too, since the newest are embedded first. */
  beyond: number;
}

export interface StoredVector {
  passage: number;
  vector: Float32Array;
}

/** With neither a vector nor a refusal, the passage was not worth embedding. */
export type Outcome = StoredVector | { passage: number; refusal?: string };

const HIGHEST = sql`(select coalesce(max(passage), 0) from vectors)`;
/** Release 0.1.0 embedded in order, and so kept no count. */
const LAST = sql`coalesce((select value from counters where name = 'embedded'), ${HIGHEST})`;
const UNTRIED = sql`not exists (select 1 from vectors v where v.passage = p.num)`;

export function hasVectors(space: Space | undefined): space is Space {
  return space !== undefined && space.last + space.beyond > 0;
}

function floatsOf(bytes: Uint8Array): Float32Array {
  const { buffer, byteOffset, length } = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  return new Float32Array(buffer, byteOffset, length / 4);
}

function bytesOf(vector: Float32Array): Uint8Array {
  return Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
}

export async function findSpace(db: Db): Promise<Space | undefined> {
  const row = await first<Omit<Space, "decoys"> & { decoys: Uint8Array }>(
    db,
    sql`select model, stamp, dimensions, decoys, ${LAST} as last,
      (select count(*) from vectors where passage > ${LAST}) as beyond from vector_space`,
  );
  return row && { ...row, decoys: floatsOf(row.decoys) };
}

/** Drops every vector, and starts again with another model. */
export async function replaceSpace(tx: Db, model: string, dimensions: number, decoys: Float32Array): Promise<void> {
  await tx.run(sql`delete from vector_space`);
  await tx.run(sql`delete from vectors`);
  await tx.run(sql`delete from counters where name = 'embedded'`);
  await dropPgvector(tx);
  await tx.insert("vector_space", [{ model, stamp: randomId("v"), dimensions, decoys: bytesOf(decoys) }]);
}

export async function restamp(tx: Db): Promise<void> {
  await tx.run(sql`update vector_space set stamp = ${randomId("v")}`);
}

/** Leaves out passages that were purged while the model worked. */
export async function saveVectors(tx: Db, outcomes: Outcome[]): Promise<void> {
  const nums = outcomes.map(({ passage }) => passage);
  const alive = new Set(await column<number>(tx, sql`select num from passages where num ${oneOf(nums)}`));
  const kept = outcomes.filter(({ passage }) => alive.has(passage));
  await tx.run(sql`insert into counters (name, value) values ('embedded', ${HIGHEST}) on conflict (name) do nothing`);
  await tx.insert(
    "vectors",
    kept.map((outcome) => ({
      passage: outcome.passage,
      refusal: ("refusal" in outcome && outcome.refusal) || null,
      vector: "vector" in outcome ? bytesOf(outcome.vector) : null,
    })),
    sql`on conflict (passage) do update set refusal = excluded.refusal, vector = excluded.vector where vectors.vector is null`,
  );
  await tx.run(sql`update counters set value = coalesce(
    (select p.num - 1 from passages p where p.num > ${LAST} and ${UNTRIED} order by p.num limit 1), ${HIGHEST})
    where name = 'embedded'`);
  if (await hasPgvectorTable(tx))
    await addToPgvector(
      tx,
      kept.filter((outcome) => "vector" in outcome),
    );
}

export async function deleteVectors(tx: Db, passages: number[]): Promise<void> {
  if ((await tx.run(sql`delete from vectors where passage ${oneOf(passages)}`)) === 0) return;
  await removeFromPgvector(tx, passages);
  await restamp(tx);
}

async function select(db: Db, rest: Sql): Promise<StoredVector[]> {
  const rows = await db.all<{ passage: number; vector: Uint8Array }>(
    sql`select passage, vector from vectors where vector is not null and ${rest}`,
  );
  return rows.map(({ passage, vector }) => ({ passage, vector: floatsOf(vector) }));
}

export function vectorsOf(db: Db, passages: number[]): Promise<StoredVector[]> {
  return select(db, sql`passage ${oneOf(passages)}`);
}

export function embeddedAfter(db: Db, passage: number): Promise<number[]> {
  return column(db, sql`select passage from vectors where passage > ${passage} and vector is not null`);
}

/** In order, a page at a time. */
export async function* vectorsBetween(
  db: Db,
  passage: number,
  last: number,
  pageSize: number,
): AsyncGenerator<StoredVector[]> {
  for (let after = passage; ; ) {
    const page = await select(db, sql`passage > ${after} and passage <= ${last} order by passage limit ${pageSize}`);
    if (page.length > 0) yield page;
    if (page.length < pageSize) return;
    after = page.at(-1)!.passage;
  }
}

/** Some of the passages that have not been tried. */
export function unembedded(db: Db, limit: number): Promise<number[]> {
  return column(
    db,
    sql`select p.num from passages p where p.num > ${LAST} and ${UNTRIED} order by p.num limit ${limit}`,
  );
}

/** By when they were said or written, as an import stores a history in any order. */
export function newestUnembedded(db: Db, limit: number): Promise<number[]> {
  return column(
    db,
    sql`select p.num from passages p cross join memories m where m.num = p.memory and p.num > ${LAST} and ${UNTRIED}
      order by m.time desc, p.num desc limit ${limit}`,
  );
}

export function untriedAmong(db: Db, passages: number[]): Promise<number[]> {
  return column(db, sql`select p.num from passages p where p.num ${oneOf(passages)} and ${UNTRIED}`);
}

export function refusedPassages(db: Db): Promise<number[]> {
  return column(db, sql`select passage from vectors where refusal is not null order by passage`);
}

export function listRefusals(db: Db, viewer: Viewer, limit: number): Promise<{ id: string; reason: string }[]> {
  return db.all(
    sql`select m.id, v.refusal as reason from vectors v join passages p on p.num = v.passage join memories m on m.num = p.memory
      where v.refusal is not null and m.state = 'active' and ${visibleTo(viewer, "m")} order by v.passage limit ${limit}`,
  );
}

export async function countRefusals(db: Db): Promise<number> {
  return (await scalar<number>(db, sql`select count(*) from vectors where refusal is not null`))!;
}
