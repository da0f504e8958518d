import type { Db, Row } from "../database.ts";
import type { Sql } from "../sql.ts";
import { insertions } from "./statements.ts";

/** Collects the statements of a transaction, which then travel to the server together. See `Database.writeAtOnce`. */
export class Pipeline implements Db {
  readonly engine = "postgres";
  readonly statements: Sql[] = [];

  defer(query: Sql): void {
    this.statements.push(query);
  }

  async insert(table: string, rows: Row[], conflict?: Sql): Promise<void> {
    this.statements.push(...insertions(table, rows, conflict));
  }

  all(): never {
    throw new Error("A transaction that is sent at once cannot wait for an answer.");
  }

  run(): never {
    return this.all();
  }

  write<Result>(work: (tx: Db) => Promise<Result>): Promise<Result> {
    return work(this);
  }
}
