import { wordedDate } from "./worded-dates.ts";

/** What a clock on the wall shows. January is month 1. */
export interface WallTime {
  year: number;
  month: number;
  day: number;
  hour?: number;
  minute?: number;
  second?: number;
}

/** Names the process's own zone. Like UTC it needs no `Intl`, whose first use costs tens of milliseconds. */
export const LOCAL_ZONE = "local";

const MINUTE = 60_000;
const DAY = 86_400_000;
const LAST_TIME = Date.UTC(9999, 11, 30);
// As seconds this is the year 5138, and as milliseconds 1973.
const FIRST_MILLISECONDS = 1e11;

const zones = new Map<string, { format: Intl.DateTimeFormat; days: Map<number, number> }>();

function signedOffset(text: string): number {
  const [, sign, hours = "0", minutes = "0", seconds = "0"] = /([+-])(\d\d?):?(\d\d)?:?(\d\d)?$/.exec(text) ?? [];
  return (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

function offsetAt(time: number, timeZone: string): number {
  if (timeZone === "UTC") return 0;
  if (timeZone === LOCAL_ZONE) return -new Date(time).getTimezoneOffset() * MINUTE;
  let zone = zones.get(timeZone);
  if (!zone) {
    zone = { format: new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }), days: new Map() };
    zones.set(timeZone, zone);
  }
  const { format, days } = zone;
  const atStartOf = (day: number): number => {
    const offset = days.get(day) ?? signedOffset(format.format(day * DAY));
    days.set(day, offset);
    return offset;
  };
  // Only on the day that the clocks change must each instant be asked about.
  const day = Math.floor(time / DAY);
  const offset = atStartOf(day);
  return offset === atStartOf(day + 1) ? offset : signedOffset(format.format(time));
}

/** The instant at which a zone's clocks show this. Fields may overflow: day 0 is the previous month's last. */
export function zonedTime({ year, month, day, hour = 0, minute = 0, second = 0 }: WallTime, timeZone: string): number {
  const wall = Date.UTC(year, month - 1, day, hour, minute, second);
  const before = offsetAt(wall - DAY, timeZone);
  const after = offsetAt(wall + DAY, timeZone);
  // A repeated time is its first occurrence, and a skipped one moves forward.
  const changed = offsetAt(wall - before, timeZone) !== before && offsetAt(wall - after, timeZone) === after;
  return wall - (changed ? after : before);
}

/** YYYY-MM-DD. */
export function dayOf(time: number, timeZone: string): string {
  return new Date(time + offsetAt(time, timeZone)).toISOString().slice(0, 10);
}

export function mondayOf(time: number, timeZone: string): string {
  const day = Date.parse(dayOf(time, timeZone));
  return dayOf(day - ((new Date(day).getUTCDay() + 6) % 7) * DAY, "UTC");
}

export function isRealDay({ year, month, day }: WallTime): boolean {
  return (
    year >= 1000 && month >= 1 && month <= 12 && day >= 1 && day <= new Date(Date.UTC(year, month, 0)).getUTCDate()
  );
}

const PERIOD = "凌晨|清晨|早上|上午|中午|下午|傍晚|晚上|半夜|午夜|午前|午後|오전|오후";
const AM_PM = String.raw`[AaPp]\.?\s?[Mm]\.?`;
/** A time of day, for use inside other patterns. `parseClock` reads what it matched. */
export const CLOCK_PATTERN = String.raw`(?:(?:${PERIOD}|${AM_PM})\s?)?\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?(?:${AM_PM}|${PERIOD}))?`;

const CLOCK = new RegExp(
  String.raw`^(${PERIOD}|${AM_PM})?\s?(\d{1,2})(?:[:.時时點点시]\s?(?:(\d{1,2})(?:[:.分분]\s?(?:(\d{1,2})[秒초]?)?)?)?)?\s?(${AM_PM}|${PERIOD})?$`,
);

function hourIn(period: string | undefined, hour: number): number {
  if (!period || hour > 12) return hour;
  if (period === "中午") return hour < 6 ? hour + 12 : hour;
  if (/晚上|半夜|午夜/.test(period)) return hour % 12 < 5 ? hour % 12 : hour + 12;
  return (hour % 12) + (/^(?:p|下午|傍晚|午後|오후)/i.test(period) ? 12 : 0);
}

/** Reads 15:04, 3:04:05 PM, 下午3:04 and the like. */
export function parseClock(text: string): Required<Pick<WallTime, "hour" | "minute" | "second">> | undefined {
  const match = CLOCK.exec(text.trim());
  if (!match) return undefined;
  const hour = hourIn(match[1] ?? match[5], Number(match[2]));
  const [minute, second] = [Number(match[3] ?? 0), Number(match[4] ?? 0)];
  return hour < 24 && minute < 60 && second < 61 ? { hour, minute, second } : undefined;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAY =
  /\(\p{L}{1,9}\.?\)|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\b[.,]?|(?:星期|週|周)[一二三四五六日天]|\p{L}(?:曜日|요일)/giu;
const YEAR_FIRST = /^(\d{4})\s?[-/.年년]\s?(\d{1,2})\s?[-/.月월]\s?(\d{1,2})(?!\d)\s?[日號号일.]?/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?!\d)/;
const YEAR_LAST = /^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4})/;
const DAY_THEN_NAME = /^(\d{1,2})(?:st|nd|rd|th)?[\s-]([a-z]{3,9})[.,]?[\s-](\d{4})/i;
const NAME_THEN_DAY = /^([a-z]{3,9})\.?\s(\d{1,2})(?:st|nd|rd|th)?,?\s(\d{4})/i;
const ZONE = /\s?(?:(?:z|utc|gmt)?\s?[+-]\d\d?(?::?\d\d)?|z|utc|gmt)$/i;

function monthNamed(name: string | undefined): number {
  return MONTHS.findIndex((month) => month.startsWith(name?.toLowerCase() ?? " ")) + 1;
}

/** The date that a text starts with, and how many characters it takes. */
function leadingDay(text: string, order: string | undefined): [WallTime, number] | undefined {
  const found = (match: RegExpExecArray, year: unknown, month: unknown, day: unknown): [WallTime, number] => [
    { year: Number(year), month: Number(month), day: Number(day) },
    match[0].length,
  ];
  let match = YEAR_FIRST.exec(text) ?? COMPACT.exec(text);
  if (match) return found(match, match[1], match[2], match[3]);
  match = DAY_THEN_NAME.exec(text);
  if (match) return found(match, match[3], monthNamed(match[2]), match[1]);
  match = NAME_THEN_DAY.exec(text);
  if (match) return found(match, match[3], monthNamed(match[1]), match[2]);
  match = YEAR_LAST.exec(text);
  if (!match) return undefined;
  if (order === "dmy") return found(match, match[3], match[2], match[1]);
  if (order === "mdy") return found(match, match[3], match[1], match[2]);
  const [low, high] = [Math.min(Number(match[1]), Number(match[2])), Math.max(Number(match[1]), Number(match[2]))];
  return high > 12 || high === low ? found(match, match[3], low, high) : undefined;
}

function fromEpoch(value: number): number | undefined {
  let time = Math.abs(value) < FIRST_MILLISECONDS ? value * 1000 : value;
  // Microseconds and nanoseconds.
  for (let step = 0; step < 2 && time > LAST_TIME; step++) time /= 1000;
  return Math.abs(time) <= LAST_TIME ? Math.round(time) : undefined;
}

/** Such as `vendredi 14 mars 2025 à 15h04`. The words around the date and the clock say nothing more. */
function inOtherLanguage(text: string, timeZone: string): number | undefined {
  const { day, rest = "" } = wordedDate(text) ?? {};
  const clock = rest
    .replace(/^\D+/, "")
    .replace(/(?<=^\d\d?) ?h ?(?=\d)/, ":")
    .replace(/ ?(?:Uhr|uur|hs?\.?|น\.)$/, "");
  return day === undefined || /^\d{4}-\d\d-\d\d/.test(text) ? undefined : parseTime(`${day} ${clock}`, timeZone);
}

/**
 * Epoch milliseconds from epoch seconds or milliseconds, ISO 8601, or a usual spelling such as 2026/1/5 15:04 or
 * 2026年1月5日. Impossible dates give undefined, and so do ambiguous ones such as 01/02/2026 without an `order`.
 */
export function parseTime(value: string | number, timeZone: string, order?: "dmy" | "mdy" | "ymd"): number | undefined {
  if (typeof value === "number") return fromEpoch(value);
  if (value.length > 80) return undefined;
  if (/^\d{4}-\d\d-(?:[01]\d|2[0-8])T\d\d:\d\d:\d\d(?:\.\d+)?Z$/.test(value)) {
    const time = Date.parse(value);
    return Number.isNaN(time) ? undefined : time;
  }
  const text = value.normalize("NFKC").replace(WEEKDAY, " ").replace(/\s+/g, " ").trim();
  if (/^\d{9,19}(?:\.\d+)?$/.test(text)) return fromEpoch(Number(text));
  const [day, length] = leadingDay(text, order) ?? [];
  if (!day || !isRealDay(day)) return inOtherLanguage(text, timeZone);
  const rest = text.slice(length).replace(/^(?:[\s,T_]|at )+/i, "");
  if (!rest) return zonedTime(day, timeZone);
  const zone = ZONE.exec(rest);
  const [, whole = "", fraction = "0", period = ""] =
    /^(.*?)(?:(?<=:\d\d:\d\d)[.,](\d+)(.*))?$/.exec(rest.slice(0, zone?.index)) ?? [];
  const clock = parseClock(whole.replace(/^(\d\d)(\d\d)(\d\d)?$/, "$1:$2:$3") + period);
  if (!clock) return undefined;
  const time = zonedTime({ ...day, ...clock }, zone ? "UTC" : timeZone) - (zone ? signedOffset(zone[0]) : 0);
  return time + Math.round(Number(`0.${fraction}`) * 1000);
}
