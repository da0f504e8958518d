import { createRequire } from "node:module";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";

export type SqliteHandle = DatabaseSyncInstance;
export type SqliteStatement = StatementSyncInstance;
type Driver = Pick<typeof import("@photostructure/sqlite"), "DatabaseSync" | "backup">;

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

/** `node:sqlite`, or a package with its interface that ships its binaries. Neither needs an install script. */
export function sqliteDriver(): Driver {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  // In other versions Node's own is missing, or prints a warning into every command's output.
  const isBuiltIn = major > 25 || (major === 24 && minor >= 15);
  return createRequire(import.meta.url)(isBuiltIn ? "node:sqlite" : "@photostructure/sqlite");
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
