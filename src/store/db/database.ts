import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { ProgressListener } from "../../base/progress.ts";
import type { Sql, Value } from "./sql.ts";

export type Engine = "sqlite" | "postgres";
export type Row = Record<string, Value>;

/** A database or a transaction in it. Store functions take either. */
export interface Db {
  readonly engine: Engine;
  all<Result>(query: Sql): Promise<Result[]>;
  /** Returns how many rows changed. Outside a transaction it is one of its own. */
  run(query: Sql): Promise<number>;
  /** Many rows at once, each with the same columns. `conflict` is an `on conflict …` clause. */
  insert(table: string, rows: Row[], conflict?: Sql): Promise<void>;
  /**
   * One writer at a time across all processes, so a read inside it is never stale and numbers are handed out in
   * commit order. Keep it short, and use only `tx` inside it. On a transaction, it joins that transaction.
   */
  write<Result>(work: (tx: Db) => Promise<Result>): Promise<Result>;
}

/** What the engines do differently. */
export interface Database extends Db {
  /** The file's path, or the URL without its password. */
  readonly location: string;
  /** It was opened on a disk that takes no writes. */
  readonly isReadOnly?: boolean;
  /** `write` for bookkeeping. False at once when it would have to wait for another process. */
  tryWrite(work: (tx: Db) => Promise<void>): Promise<boolean>;
  /** Reads that all see one moment, however long they take. Writers do not wait for it. */
  snapshot<Result>(work: (db: Db) => Promise<Result>): Promise<Result>;
  /** Copies one moment of the database to a new SQLite file, where the engine can do so without reading rows. */
  copyPages?(path: string, progress: ProgressListener): Promise<void>;
  /** How many transactions this process has tried to commit. */
  readonly commits: number;
  /** It differs after any process has committed. */
  generation(): Promise<string | number>;
  hasTable(name: string): Promise<boolean>;
  /** The names of the tables that have this column. */
  tablesWith(column: string): Promise<string[]>;
  bytes(): Promise<number>;
  /** Gives freed space back. */
  reclaim(): Promise<void>;
  /** Removes deleted rows from the files on disk. False when part of them may remain. */
  scrub(): Promise<boolean>;
  /** The engine's own findings; empty when all is well. */
  checkIntegrity(): Promise<string[]>;
  /** Where an end user's store lies on the same server: that store, which is made if need be. */
  openInner?(name: string): Promise<Database>;
  dropInner?(name: string): Promise<void>;
  close(): Promise<void>;
}

export async function first<Result>(db: Db, query: Sql): Promise<Result | undefined> {
  return (await db.all<Result>(query))[0];
}

/** The values of a query's only column. */
export async function column<Result>(db: Db, query: Sql): Promise<Result[]> {
  return (await db.all<Record<string, Result>>(query)).map((row) => Object.values(row)[0]!);
}

export async function scalar<Result>(db: Db, query: Sql): Promise<Result | undefined> {
  return (await column<Result>(db, query))[0];
}

export function damagedStore(location: string, how: string, cause?: unknown): HaimaError {
  const next = say("Restore a backup with `haima restore`.");
  return new HaimaError("STORE_UNAVAILABLE", say`${location} is damaged: ${how}.`, next, { cause });
}
