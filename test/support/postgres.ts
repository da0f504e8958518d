import { randomBytes } from "node:crypto";
import pg from "pg";
import { onTestFinished } from "vitest";
import { freshEnvironment, storeAt } from "./store.ts";

export const POSTGRES_URL = process.env.HAIMA_TEST_DATABASE_URL;

/** Runs statements on a connection of their own. */
export async function administer(statements, url = POSTGRES_URL) {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  try {
    return await client.query(statements);
  } finally {
    await client.end();
  }
}

// An extension belongs to the whole database, so it must not be created inside one test's schema and go with it.
const SHARE_PGVECTOR = `do $$ begin
  if to_regtype('public.vector') is not null then return; end if;
  if exists (select 1 from pg_available_extensions where name = 'vector') then
    perform pg_advisory_xact_lock(1);
    create extension if not exists vector schema public;
  end if;
end $$`;

/** The URL of an empty schema, dropped when the test ends. */
export async function emptyPostgres() {
  const schema = `test_${randomBytes(8).toString("hex")}`;
  await administer(`${SHARE_PGVECTOR}; create schema ${schema}`);
  onTestFinished(async () => {
    // Its end users' schemas begin with its name.
    const { rows } = await administer(`select nspname from pg_namespace where nspname like '${schema}%'`);
    for (const { nspname } of rows) await administer(`drop schema ${nspname} cascade`);
  });
  const url = new URL(POSTGRES_URL);
  url.searchParams.set("options", `-csearch_path=${schema},public`);
  return url.href;
}

const postgresLeg = {
  name: "PostgreSQL",
  create: async (shared = {}) => storeAt(freshEnvironment({ HAIMA_DATABASE_URL: await emptyPostgres() }), shared),
};

export const postgresLegs = POSTGRES_URL ? [postgresLeg] : [];
