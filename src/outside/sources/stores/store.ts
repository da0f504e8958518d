import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { decode } from "../decode.ts";
import { isObject, type JsonObject, tryJson } from "../json.ts";
import type { ForeignDatabase } from "./database.ts";
import type { ForeignRecord } from "./foreign.ts";

/** Every row of a store ends in exactly one entry. `rows` is 1 unless given. */
export type Entry =
  | { table: string; rows?: number; record: ForeignRecord }
  | { table: string; rows?: number; skipped: string }
  | { warning: string };

/** Entries that are read only as they are asked for. */
export type Part = Iterable<Entry>;

/** What the user pointed at. */
export interface Location {
  path: string;
  isFolder: boolean;
  timeZone: string;
  /** The SQLite file at a path, or those directly in a folder. */
  databases(path: string): ForeignDatabase[];
}

/** Reads one other system's files, and never writes. */
export interface Store {
  system: string;
  /** Empty when this system keeps nothing there. */
  partsAt(location: Location): Part[];
}

/** Larger than any settings file, task or export that these systems write. */
const MAX_FILE_BYTES = 256 * 2 ** 20;

function statOf(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

/** A folder's children, in a fixed order. None for a path that is no folder. */
export function childrenOf(folder: string, pattern: RegExp = /^[^.]/): string[] {
  const names = isFolder(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => pattern.test(name)).map((name) => join(folder, name));
}

export function readText(path: string): string {
  if (statSync(path).size > MAX_FILE_BYTES) throw new Error(`${path} is over ${MAX_FILE_BYTES / 2 ** 20} MB`);
  return decode(readFileSync(path));
}

/** An object, or a JSON string that holds one. */
export function objectIn(value: unknown): JsonObject | undefined {
  const parsed = typeof value === "string" ? tryJson(value) : value;
  return isObject(parsed) ? parsed : undefined;
}

/** A column's value as text, which SQLite may hold as a number or as bytes. Undefined when blank. */
export function textIn(value: unknown): string | undefined {
  const text = Buffer.isBuffer(value) ? decode(value) : typeof value === "object" ? "" : String(value ?? "");
  return text.trim() ? text : undefined;
}

export function fractionIn(value: unknown): number | undefined {
  return typeof value === "number" ? Math.min(1, Math.max(0, value)) : undefined;
}
