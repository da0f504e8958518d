import { column, type Database, type Db, scalar } from "../../store/db/database.ts";
import { oneOf, raw, sql } from "../../store/db/sql.ts";

/** PostgreSQL's searchable copy of `vectors`. It is made on demand, as its column's type depends on the model. */
export const PGVECTOR_TABLE = "vector_index";

const TABLE = raw(PGVECTOR_TABLE);
const MOST_INDEXED_DIMENSIONS = 4_000;
const LEAST_EXPANSION = 128;
const MOST_EXPANSION = 1_000;

function literal(vector: Float32Array): string {
  return `[${Array.from(vector, (value) => value.toPrecision(5)).join()}]`;
}

export async function hasPgvectorTable(db: Db): Promise<boolean> {
  if (db.engine !== "postgres") return false;
  const tables = sql`select count(*) from pg_tables where schemaname = current_schema() and tablename = ${PGVECTOR_TABLE}`;
  return (await scalar<number>(db, tables)) === 1;
}

/** False where the extension is missing, too old for half-precision vectors, or not ours to install. */
export async function createPgvectorTable(db: Db, dimensions: number): Promise<boolean> {
  if (db.engine !== "postgres" || dimensions > MOST_INDEXED_DIMENSIONS) return false;
  const hasType = async (): Promise<boolean> => (await scalar(db, sql`select to_regtype('halfvec')::text`)) !== null;
  if (!(await hasType())) await db.run(sql`create extension if not exists vector`).catch(() => {});
  if (!(await hasType())) return false;
  await db.write(async (tx) => {
    const type = raw(`halfvec(${dimensions})`);
    await tx.run(sql`create table if not exists ${TABLE} (passage bigint primary key, embedding ${type} not null)`);
    await tx.run(sql`create index if not exists vector_index_hnsw on ${TABLE} using hnsw (embedding halfvec_ip_ops)`);
  });
  return true;
}

export async function dropPgvector(tx: Db): Promise<void> {
  if (await hasPgvectorTable(tx)) await tx.run(sql`drop table ${TABLE}`);
}

export function addToPgvector(tx: Db, vectors: { passage: number; vector: Float32Array }[]): Promise<void> {
  const rows = vectors.map(({ passage, vector }) => ({ passage, embedding: literal(vector) }));
  return tx.insert(PGVECTOR_TABLE, rows, sql`on conflict (passage) do nothing`);
}

export async function removeFromPgvector(tx: Db, passages: number[]): Promise<void> {
  if (await hasPgvectorTable(tx)) await tx.run(sql`delete from ${TABLE} where passage ${oneOf(passages)}`);
}

/** Vectors that came by a restore or a move, or before the extension did. */
export function missingFromPgvector(db: Db): Promise<number[]> {
  return column(
    db,
    sql`select passage from vectors v where vector is not null
      and not exists (select 1 from ${TABLE} i where i.passage = v.passage) order by passage`,
  );
}

export function nearestInPgvector(db: Database, query: Float32Array, count: number): Promise<number[]> {
  return db.snapshot(async (tx) => {
    const expansion = Math.min(MOST_EXPANSION, Math.max(LEAST_EXPANSION, count));
    await tx.all(sql`select set_config('hnsw.ef_search', ${String(expansion)}, true)`);
    return column(
      tx,
      sql`select passage from ${TABLE} order by embedding <#> ${literal(query)}::halfvec limit ${count}`,
    );
  });
}

/** Exact: adding 0 keeps the planner off the index, which would cut before it filters. */
export function nearestAmongInPgvector(
  db: Db,
  query: Float32Array,
  passages: number[],
  count: number,
): Promise<number[]> {
  return column(
    db,
    sql`select passage from ${TABLE} where passage ${oneOf(passages)}
      order by (embedding <#> ${literal(query)}::halfvec) + 0 limit ${count}`,
  );
}
