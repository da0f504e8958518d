import pLimit from "p-limit";
import pg from "pg";
import { Connection } from "./connection.ts";
import { isDisconnection } from "./errors.ts";
import { PreparedNames } from "./statements.ts";

export const RESTART_PATIENCE_MS = 15_000;
const CONNECTIONS = 10;
/** A server process keeps what it has learnt of each schema until its connection ends. */
const LIFETIME_SECONDS = 900;

// The statements are short lookups, which compiling only slows. A frozen process must not keep the write lock.
const SESSION = `set jit = off; set random_page_cost = 1.1; set lock_timeout = '60s';
  set idle_in_transaction_session_timeout = '120s'`;

const TYPES = new pg.TypeOverrides();
TYPES.setTypeParser(pg.types.builtins.INT8, Number);
TYPES.setTypeParser(pg.types.builtins.NUMERIC, Number);
TYPES.setTypeParser(pg.types.builtins.BOOL, (value: string) => Number(value === "t"));

/** One process's connections, which a store shares with its end users' stores. */
export class Pool {
  /** End users who write at once leave connections for the reads that their transactions and others wait on. */
  readonly amongWriters = pLimit(CONNECTIONS / 2);
  readonly #pool: pg.Pool;
  readonly #names = new PreparedNames();
  /** The schema that each connection is in. Null is the URL's own. */
  readonly #schemas = new WeakMap<pg.PoolClient, string | null>();

  constructor(url: string) {
    this.#pool = new pg.Pool({
      connectionString: url,
      fallback_application_name: "haima",
      max: CONNECTIONS,
      connectionTimeoutMillis: RESTART_PATIENCE_MS,
      idleTimeoutMillis: 60_000,
      maxLifetimeSeconds: LIFETIME_SECONDS,
      allowExitOnIdle: true,
      keepAlive: true,
      pipeline: true,
      types: TYPES,
    });
    // A broken connection fails its next statement and leaves the pool. Unheard, its event would end the process.
    this.#pool.on("error", () => undefined).on("connect", (client) => client.on("error", () => undefined));
  }

  /** With a schema, that alone is searched: were it dropped, a query must fail and not find another store's table. */
  async using<Result>(schema: string | null, work: (connection: Connection) => Promise<Result>): Promise<Result> {
    const client = await this.#pool.connect();
    let broken = false;
    try {
      if (!this.#schemas.has(client)) await client.query(SESSION);
      if ((this.#schemas.get(client) ?? null) !== schema)
        await client.query(schema === null ? "reset search_path" : `set search_path = ${pg.escapeIdentifier(schema)}`);
      this.#schemas.set(client, schema);
      return await work(new Connection(client, this.#names));
    } catch (error) {
      broken = isDisconnection(error) || (await client.query("rollback").then(() => false, Boolean));
      throw error;
    } finally {
      client.release(broken);
    }
  }

  async end(): Promise<void> {
    if (!this.#pool.ending) await this.#pool.end();
  }
}
