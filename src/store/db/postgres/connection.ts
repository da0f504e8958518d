import type pg from "pg";
import type { Db, Row } from "../database.ts";
import { type Sql, sql } from "../sql.ts";
import { insertions, type PreparedNames, statementOf } from "./statements.ts";

const MOST_ROWS_UNAWAITED = 50;

/** One use of a pooled connection: a read, or a transaction. */
export class Connection implements Db {
  readonly engine = "postgres";
  readonly #client: pg.PoolClient;
  readonly #names: PreparedNames;
  #firstFailure: unknown;

  constructor(client: pg.PoolClient, names: PreparedNames) {
    this.#client = client;
    this.#names = names;
  }

  #send(query: Sql): Promise<pg.QueryResult> {
    const statement = statementOf(query);
    return this.#client.query({ ...statement, name: this.#names.for(statement) }).catch((error) => {
      // What follows a failure fails too, with a message that hides the cause.
      this.#firstFailure ??= error;
      throw this.#firstFailure;
    });
  }

  async all<Result>(query: Sql): Promise<Result[]> {
    return (await this.#send(query)).rows;
  }

  async run(query: Sql): Promise<number> {
    const { command, rowCount } = await this.#send(query);
    if (command === "ROLLBACK") this.#firstFailure = undefined;
    return rowCount ?? 0;
  }

  /** A small one is not waited for, which shortens the time under the lock. Its failure comes with the next answer. */
  async insert(table: string, rows: Row[], conflict?: Sql): Promise<void> {
    for (const statement of insertions(table, rows, conflict)) {
      const sent = this.#send(statement);
      if (rows.length > MOST_ROWS_UNAWAITED) await sent;
      else sent.catch(() => undefined);
    }
  }

  write<Result>(work: (tx: Db) => Promise<Result>): Promise<Result> {
    return work(this);
  }

  async commit(): Promise<void> {
    // After a failed statement PostgreSQL answers a commit by rolling back, without an error.
    if ((await this.#send(sql`commit`)).command !== "COMMIT") throw this.#firstFailure;
  }
}
