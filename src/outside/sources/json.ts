import { parseTime } from "../../base/text/time.ts";
import type { ReadOptions } from "./source.ts";

/** Other programs' JSON changes without notice, so every field is checked where it is used. */
export type JsonObject = Record<string, unknown>;

const EMPTY: JsonObject = Object.freeze({});

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : EMPTY;
}

export function arrayOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function objectsOf(value: unknown): JsonObject[] {
  return arrayOf(value).filter(isObject);
}

/** Numbers count too, since ids come as both. An empty string is undefined. */
export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" ? value || undefined : typeof value === "number" ? String(value) : undefined;
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}

export function timeOf(value: unknown, timeZone = "UTC", order?: ReadOptions["dateOrder"]): number | undefined {
  return value && (typeof value === "string" || typeof value === "number")
    ? parseTime(value, timeZone, order)
    : undefined;
}

/** Undefined for what is not JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
  } catch {
    return undefined;
  }
}
