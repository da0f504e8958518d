import type { PANEL } from "#server/base/locale/panel";
import { type Catalogue, type Language, languageOf, lookUp } from "../../src/base/locale/language.ts";
import { Cell } from "./cell.ts";
import { beginWork } from "./working.ts";

export type { Language };
export const LANGUAGES: Record<Language, string> = { en: "English", "zh-Hant": "繁體中文", "zh-Hans": "简体中文" };

/** The English, which is its key in the catalogue. */
export type Message = keyof typeof PANEL;

/** The API's fixed words that will not do in English as they are. */
const ENGLISH: Record<string, string> = {
  system: "System",
  light: "Light",
  dark: "Dark",
  read: "read-only",
  write: "read-write",
  ok: "OK",
  on: "On",
  off: "Off",
  llm: "language model",
  terms: "matching words",
  sentence: "in one sentence",
  adjacency: "words side by side",
  nearby: "messages around it",
  expansion: "expanded query",
  phrase_boost: "whole phrase",
  speaker_boost: "named speaker",
  period_boost: "named period",
  project_boost: "current project",
  recency_boost: "recency",
  strength_boost: "importance and use",
  rerank_boost: "reranker",
  ingest: "mine",
  lapsed: "claim lapsed",
  principles_tier: "Principles",
  user_tier: "User persona",
  agent_tier: "Agent persona",
  memory_tier: "Memory index",
  held: "awaiting approval",
  lint: "vault findings",
  unused: "not used yet",
  unsure: "may hold only for the task at hand",
  stopped: "stopped working",
  bypass: "a bypass, and no fix",
  then_worked: "then worked",
  overtaken: "overtaken by the code",
  reversed: "no longer current",
  taken_back: "reverted later",
  unhelpful: "not helpful",
  user_speaker: "User",
  assistant_speaker: "Assistant",
  system_speaker: "The host",
  agent_speaker: "Another agent",
  not_own_words: "not your own words",
};

const INSTANT = /(?<![\w/\\-])\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z/g;

export const language = new Cell<Language>("en");
let catalogue: Catalogue = {};

export function wantedLanguage(): Language {
  const asked = new URLSearchParams(location.search).get("lang") ?? localStorage.getItem("haima.language");
  return languageOf(asked ?? navigator.language);
}

/** A language whose catalogue cannot be fetched leaves the page as it is. */
export async function chooseLanguage(chosen: Language): Promise<void> {
  const fetched = beginWork();
  try {
    catalogue = chosen === "en" ? {} : await (await fetch(`assets/${chosen}.json`)).json();
    language.set(chosen);
  } catch {
    language.set(language.value);
  }
  fetched();
}

export function t(message: Message, values: Record<string, string | number> = {}): string {
  return (catalogue[message] ?? message).replace(/\{(\w+)\}/g, (_whole, name) => {
    const value = values[name]!;
    return typeof value === "number" ? number(value) : value;
  });
}

/** A fixed word from the API, such as a state. One that is not listed shows as it came. */
export function word(name: string): string {
  return (
    catalogue[`#${name}`] ??
    (Object.hasOwn(ENGLISH, name) ? ENGLISH[name]! : say(name.replace(/_boost$/, "").replaceAll("_", " ")))
  );
}

/** A sentence from the server, which has already translated those that hold a value. */
export function say(text: string): string {
  return (lookUp(catalogue, text) ?? text).replace(INSTANT, (time) =>
    Number.isNaN(Date.parse(time)) ? time : moment(time),
  );
}

/** A fixed word as the server gives it inside a sentence. */
export function sayValue(name: string): string {
  return lookUp(catalogue, `=${name}`) ?? name;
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

/** The store's date at that time, as a date field takes it. */
export function isoDay(time: string): string {
  // Swedish writes dates as ISO 8601 does.
  return new Date(time).toLocaleDateString("sv", { timeZone: time.includes("T") ? storeZone : "UTC" });
}

/** The start of the store's present day, as that date in UTC, to count days from. */
export function today(): number {
  return Date.parse(isoDay(new Date().toISOString()));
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
