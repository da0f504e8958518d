import type { Engine } from "../database.ts";

/** Column types, so that one statement serves both engines. */
export interface Types {
  engine: Engine;
  /** A 64-bit integer. Times are epoch milliseconds, and booleans 0 or 1. */
  int: string;
  real: string;
  /** Compared and sorted by bytes. */
  text: string;
  blob: string;
}

export const TYPES: Record<Engine, Types> = {
  sqlite: { engine: "sqlite", int: "integer", real: "real", text: "text", blob: "blob" },
  postgres: { engine: "postgres", int: "bigint", real: "double precision", text: 'text collate "C"', blob: "bytea" },
};

/** Statements, run in one transaction. A released migration is never edited: add another. */
export type Migration = (types: Types) => string[];
