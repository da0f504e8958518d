import { Cell } from "./cell.ts";
import { common } from "./messages/common.ts";
import { knowledge } from "./messages/knowledge.ts";
import { memories } from "./messages/memories.ts";
import { names } from "./messages/names.ts";
import { settings } from "./messages/settings.ts";
import { sleep } from "./messages/sleep.ts";

export const LANGUAGES = { en: "English", "zh-Hant": "繁體中文", "zh-Hans": "简体中文" };
export type Language = keyof typeof LANGUAGES;

/** The English is the key, and the pair is Traditional, then Simplified. */
const MESSAGES = { ...common, ...memories, ...knowledge, ...sleep, ...settings };
export type Message = keyof typeof MESSAGES;

function nearest(tag: string): Language {
  if (!/^zh/i.test(tag)) return "en";
  return /hant|^zh[-_](?:tw|hk|mo)/i.test(tag) ? "zh-Hant" : "zh-Hans";
}

const asked = new URLSearchParams(location.search).get("lang") ?? localStorage.getItem("haima.language");
export const language = new Cell(nearest(asked ?? navigator.language));
language.listen((chosen) => localStorage.setItem("haima.language", chosen));

function pick(english: string, pair: string[] | undefined): string {
  return pair?.[["zh-Hant", "zh-Hans", "en"].indexOf(language.value)] ?? english;
}

export function t(message: Message, values: Record<string, string | number> = {}): string {
  return pick(message, MESSAGES[message]).replace(/\{(\w+)\}/g, (_whole, name) => {
    const value = values[name]!;
    return typeof value === "number" ? number(value) : value;
  });
}

/** A fixed word from the API, such as a state. One that is not listed shows as it came. */
export function word(name: string): string {
  return pick(name.replaceAll("_", " "), Object.hasOwn(names, name) ? names[name] : undefined);
}

export function number(value: number): string {
  return value.toLocaleString(language.value);
}

let storeZone: string | undefined;

/** Dates show in the zone in which the server reads its filters, if the browser knows that zone. */
export function setTimeZone(timeZone: string | undefined): void {
  try {
    storeZone = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    storeZone = undefined;
  }
}

/** The start of the store's present day, as that date in UTC, to count days from. */
export function today(): number {
  // Swedish writes dates as ISO 8601 does.
  return Date.parse(new Date().toLocaleDateString("sv", { timeZone: storeZone }));
}

/** A bare date is no instant, so no time zone may move it. */
export function day(time: string, withYear = true): string {
  const timeZone = time.includes("T") ? storeZone : "UTC";
  const year = withYear ? "numeric" : undefined;
  return new Date(time).toLocaleDateString(language.value, { year, month: "short", day: "numeric", timeZone });
}

export function moment(time: string): string {
  return new Date(time).toLocaleString(language.value, {
    dateStyle: "medium",
    timeStyle: "short",
    timeZone: storeZone,
  });
}

const UNITS = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
] as const;

export function relative(time: string, now: number): string {
  const seconds = (Date.parse(time) - now) / 1_000;
  const [unit, size] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? ["second", 1];
  return new Intl.RelativeTimeFormat(language.value, { numeric: "auto" }).format(Math.trunc(seconds / size), unit);
}
