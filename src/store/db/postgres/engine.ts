import pLimit from "p-limit";
import pg from "pg";
import { HaimaError } from "../../../base/errors.ts";
import { derivedId } from "../../../base/ids.ts";
import { say } from "../../../base/locale/say.ts";
import { column, type Database, type Db, type Row, scalar } from "../database.ts";
import { groupCommit } from "../group-commit.ts";
import { retryUntil } from "../retry.ts";
import { raw, type Sql, sql } from "../sql.ts";
import type { Connection } from "./connection.ts";
import { explain, isDisconnection, unavailable } from "./errors.ts";
import { Pool, RESTART_PATIENCE_MS } from "./pool.ts";

const RESTART_PAUSE_MS = 250;
/** A schema's name has 63 bytes, and an end user's takes 18 of them. */
const LONGEST_PREFIX = 45;

/** Each schema has its own, so that stores which share a database do not wait for each other. */
const LOCK = "hashtext('haima'), hashtext(current_schema())";
const BEGIN = "begin isolation level read committed";
const BEGIN_WRITE = `${BEGIN}; select pg_advisory_xact_lock(${LOCK})`;
const BEGIN_SNAPSHOT = `begin isolation level repeatable read read only;
  set local idle_in_transaction_session_timeout = 0`;
const OWN_TABLES = sql`from pg_class c where c.relkind in ('r', 'p')
  and c.relnamespace = (select oid from pg_namespace where nspname = current_schema())`;

/** Without the password, or the parameters that may hold one. */
function locationOf(url: string): string {
  const parts = /^(postgres(?:ql)?:\/\/)(?:([^:@/]*)(?::.*)?@)?([^?]*)/i.exec(url);
  if (parts) return `${parts[1]}${parts[2] ? `${parts[2]}@` : ""}${parts[3]}`;
  const next = say("Write it as postgres://user:password@host:5432/database, or leave it out to use SQLite.");
  throw new HaimaError("INVALID_CONFIG", "The database URL is not a PostgreSQL URL.", next);
}

export class PostgresDatabase implements Database {
  readonly engine = "postgres";
  readonly location: string;
  readonly #pool: Pool;
  /** For an end user's store. */
  readonly #schema: string | null;
  // Writers wait here and not on the server, where each would hold a connection that searches need.
  readonly #queue = pLimit(1);
  readonly #commit = groupCommit(this.#queue, (work) =>
    this.#pool.amongWriters(() => this.#transaction(BEGIN_WRITE, work, this.#waitingSince + RESTART_PATIENCE_MS)),
  );
  /** When the latest writer came. A queue of them waits out one restart together, and not one each. */
  #waitingSince = 0;
  commits = 0;

  private constructor(location: string, pool: Pool, schema: string | null = null) {
    this.location = location;
    this.#pool = pool;
    this.#schema = schema;
  }

  static async open(url: string): Promise<PostgresDatabase> {
    const database = new PostgresDatabase(locationOf(url), new Pool(url));
    try {
      await database.#pool.using(null, (connection) => connection.all(sql`select 1`));
      return database;
    } catch (error) {
      await database.close();
      throw unavailable(
        error,
        database.location,
        say("Check the URL, and that PostgreSQL runs and has that database."),
      );
    }
  }

  async #schemaOf(name: string): Promise<string> {
    const own = (await scalar<string>(this, sql`select current_schema()`))!;
    return `${Buffer.byteLength(own) <= LONGEST_PREFIX ? own : derivedId("", own)}_u_${name}`;
  }

  async openInner(name: string): Promise<Database> {
    const schema = await this.#schemaOf(name);
    const isMade = await scalar(this, sql`select 1 from pg_namespace where nspname = ${schema}`);
    if (!isMade) await this.run(raw(`create schema if not exists ${pg.escapeIdentifier(schema)}`));
    return new PostgresDatabase(this.location, this.#pool, schema);
  }

  /** Outside this store's lock, since dropping the tables takes a while. */
  async dropInner(name: string): Promise<void> {
    await this.all(raw(`drop schema if exists ${pg.escapeIdentifier(await this.#schemaOf(name))} cascade`));
  }

  /** Waits out a restart, for as long as `repeatable` says that nothing has been done yet. */
  async #patiently<Result>(
    work: (connection: Connection) => Promise<Result>,
    repeatable: () => boolean = () => true,
    deadline: number = Date.now() + RESTART_PATIENCE_MS,
  ): Promise<Result> {
    const isPassing = (error: Error): boolean => isDisconnection(error) && repeatable();
    return retryUntil(deadline, () => this.#pool.using(this.#schema, work), isPassing, RESTART_PAUSE_MS).catch(
      (error) => Promise.reject(explain(error, this.location)),
    );
  }

  #transaction<Result>(begin: string, work: (tx: Db) => Promise<Result>, deadline?: number): Promise<Result> {
    let begun = false;
    const attempt = async (connection: Connection): Promise<Result> => {
      await connection.run(raw(begin));
      begun = true;
      const result = await work(connection);
      await connection.commit().finally(() => this.commits++);
      return result;
    };
    return this.#patiently(attempt, () => !begun, deadline);
  }

  all<Result>(query: Sql): Promise<Result[]> {
    return this.#patiently((connection) => connection.all<Result>(query));
  }

  run(query: Sql): Promise<number> {
    return this.write((tx) => tx.run(query));
  }

  insert(table: string, rows: Row[], conflict?: Sql): Promise<void> {
    return this.write((tx) => tx.insert(table, rows, conflict));
  }

  write<Result>(work: (tx: Db) => Promise<Result>): Promise<Result> {
    this.#waitingSince = Date.now();
    return this.#commit(work).catch((error) => Promise.reject(explain(error, this.location)));
  }

  async generation(): Promise<string> {
    return (await scalar<string>(this, sql`select txid_current_snapshot()::text`))!;
  }

  tryWrite(work: (tx: Db) => Promise<void>): Promise<boolean> {
    const attempt = async (tx: Db): Promise<boolean> => {
      const isOurs = Boolean(await scalar(tx, raw(`select pg_try_advisory_xact_lock(${LOCK})`)));
      if (isOurs) await work(tx);
      return isOurs;
    };
    return this.#queue(() => this.#transaction(BEGIN, attempt, 0));
  }

  snapshot<Result>(work: (db: Db) => Promise<Result>): Promise<Result> {
    return this.#transaction(BEGIN_SNAPSHOT, work);
  }

  async hasTable(name: string): Promise<boolean> {
    return (await this.all(sql`select 1 ${OWN_TABLES} and c.relname = ${name}`)).length > 0;
  }

  tablesWith(name: string): Promise<string[]> {
    const has = sql`exists (select 1 from pg_attribute where attrelid = c.oid and attname = ${name})`;
    return column(this, sql`select c.relname ${OWN_TABLES} and ${has}`);
  }

  async bytes(): Promise<number> {
    return (await scalar<number | null>(this, sql`select sum(pg_total_relation_size(c.oid)) ${OWN_TABLES}`)) ?? 0;
  }

  async #maintain(command: string, condition: Sql): Promise<void> {
    const tables = await column<string>(this, sql`select c.oid::regclass::text ${OWN_TABLES} and ${condition}`);
    if (tables.length > 0) await this.all(raw(`${command} ${tables.join()}`));
  }

  /** Autovacuum frees space, but comes too late with statistics for the searches that follow an import. */
  reclaim(): Promise<void> {
    return this.#maintain("analyze (skip_locked)", sql`pg_relation_size(c.oid) / 8192 > c.relpages * 1.5 + 8`);
  }

  /** Frees the rows and resamples the statistics. Only the server's owner can reach the bytes and the log. */
  async scrub(): Promise<boolean> {
    await this.#maintain("vacuum (analyze, skip_locked)", sql`pg_relation_size(c.oid) > 0`);
    return false;
  }

  async checkIntegrity(): Promise<string[]> {
    return column(
      this,
      sql`select 'The index ' || indexrelid::regclass::text || ' is invalid' from pg_index
        where not indisvalid and indrelid in (select c.oid ${OWN_TABLES})`,
    );
  }

  async close(): Promise<void> {
    await this.#queue(() => undefined);
    if (this.#schema === null) await this.#pool.end();
  }
}
