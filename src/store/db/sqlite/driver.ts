import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";

export type SqliteHandle = DatabaseSyncInstance;
export type SqliteStatement = StatementSyncInstance;
type Driver = Pick<typeof import("@photostructure/sqlite"), "DatabaseSync" | "backup">;

const load = createRequire(import.meta.url);

const FAILURES = [
  [3, "access permission denied", "unusable"],
  [5, "database is locked", "busy"],
  [8, "readonly database", "unusable"],
  [10, "disk I/O error", "unusable"],
  [11, "malformed", "damaged"],
  [13, "disk is full", "unusable"],
  [14, "unable to open", "unusable"],
  [26, "not a database", "damaged"],
  [1, "", "error"],
] as const;

function isBuiltIn(): boolean {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  // In other versions Node's own is missing, or prints a warning into every command's output.
  return major > 25 || (major === 24 && minor >= 15);
}

/** `node:sqlite`, or a package with its interface that ships its binaries. Neither needs an install script. */
export function sqliteDriver(): Driver {
  return load(isBuiltIn() ? "node:sqlite" : "@photostructure/sqlite");
}

/** The package keeps a closed file open until its statements are collected. Call this before moving such a file. */
export async function releaseClosedFiles(): Promise<void> {
  if (isBuiltIn()) return;
  await setImmediate();
  load("node:v8").setFlagsFromString("--expose-gc");
  load("node:vm").runInNewContext("gc")();
  await setImmediate();
}

const MOST_CLOSED_FILES = 50;
let closedFiles = 0;

/** A process that opens one end user's store after another would run out of file descriptors. */
export async function countClosedFile(): Promise<void> {
  if (++closedFiles % MOST_CLOSED_FILES === 0) await releaseClosedFiles();
}

export function openSqliteFile(path: string, options: { readOnly?: boolean; timeout?: number } = {}): SqliteHandle {
  return new (sqliteDriver().DatabaseSync)(path, { timeout: 5_000, ...options });
}

/** What went wrong, by SQLite's primary result code. Undefined for any other error. */
export function sqliteFailure(error: unknown): (typeof FAILURES)[number][2] | undefined {
  const { code, errcode, message = "" } = (error ?? {}) as { code?: string; errcode?: number; message?: string };
  if (code !== "ERR_SQLITE_ERROR" && errcode === undefined) return undefined;
  // The package's `all` and `iterate` give only SQLite's own words for the code.
  const found = FAILURES.find(([known, words]) =>
    errcode === undefined ? message.includes(words) : known === (errcode & 0xff),
  );
  return found?.[2];
}

/** The values of a statement's first column. */
export function firstColumn<Value>(statement: SqliteStatement, ...parameters: (string | number)[]): Value[] {
  return statement.all(...parameters).map((row) => Object.values(row)[0] as Value);
}
