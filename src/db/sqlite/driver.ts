import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";

export type SqliteHandle = DatabaseSyncInstance;
export type SqliteStatement = StatementSyncInstance;
type Driver = Pick<typeof import("@photostructure/sqlite"), "DatabaseSync" | "backup">;

const load = createRequire(import.meta.url);

const FAILURES = {
  1: "error",
  3: "unusable",
  5: "busy",
  8: "unusable",
  10: "unusable",
  11: "damaged",
  13: "unusable",
  14: "unusable",
  26: "damaged",
} as const;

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

export function openSqliteFile(path: string, options: { readOnly?: boolean; timeout?: number } = {}): SqliteHandle {
  return new (sqliteDriver().DatabaseSync)(path, { timeout: 5_000, ...options });
}

/** What went wrong, by SQLite's primary result code. Undefined for any other error. */
export function sqliteFailure(error: unknown): (typeof FAILURES)[keyof typeof FAILURES] | undefined {
  const code = (error as { errcode?: number } | undefined)?.errcode ?? 0;
  return FAILURES[(code & 0xff) as keyof typeof FAILURES];
}

/** The values of a statement's first column. */
export function firstColumn<Value>(statement: SqliteStatement, ...parameters: (string | number)[]): Value[] {
  return statement.all(...parameters).map((row) => Object.values(row)[0] as Value);
}
