import { type Day, dayAt, partsOf } from "./periods/calendar.ts";
import { CJK } from "./periods/cjk.ts";
import { ENGLISH } from "./periods/english.ts";
import { isHabitual, meansOneDay } from "./periods/habit.ts";
import { dayOf, zonedTime } from "./time.ts";

/** Epoch milliseconds, `to` exclusive. */
export interface Span {
  from: number;
  to: number;
}

export interface Period extends Span {
  /** The words that name it. */
  text: string;
  /** Named without a year, as in "in March": the span is the latest one, and earlier years may be meant. */
  yearly: boolean;
}

/** A question names its period near its start; a pasted log's dates are not the asker's. */
const SCANNED_CHARACTERS = 400;
const RULES = [...CJK, ...ENGLISH];
const ANY_CUE = new RegExp(RULES.map(([cue]) => cue.source).join("|"), "i");
const CURRENT =
  /(?<![\w.:/-])(?:now(?:adays)?|current(?:ly)?|latest|newest|most recent(?:ly)?|at (?:present|the moment)|presently|these days|up[ -]to[ -]date|as of today|still|any ?more)(?![\w(-])|(?<![出發发實实表體体呈])[現现]在|目前|[當当]前|如今|[現现](?:行|時|时|任|階段|阶段)|最新|最近一次|眼下|今[はの]|いま[はの、]|(?<![至古])今(?=[、, 何誰どい使住])|지금|현재|최신|요즘|현행/i;

function dayIn(time: number, timeZone: string): Day {
  return dayAt(...(dayOf(time, timeZone).split("-").map(Number) as [number, number, number]));
}

/** The period that a question names, in Chinese, Japanese, Korean or English. Weeks begin on Monday. */
export function findPeriod(query: string, now: number, timeZone: string): Period | undefined {
  const text = query.slice(0, SCANNED_CHARACTERS).normalize("NFKC").replace(/\s+/g, " ");
  if (!ANY_CUE.test(text)) return undefined;
  for (const [pattern, read] of RULES.filter(([cue]) => cue.test(text)).flatMap(([, ...rules]) => rules)) {
    const match = pattern.exec(text);
    if (!match) continue;
    const groups = Object.entries(match.groups ?? {}).map(([name, value]) => [name, value?.toLowerCase()]);
    const days = read(Object.fromEntries(groups), dayIn(now, timeZone));
    if (!days) return undefined;
    if (days.weekly ? !meansOneDay(text, match[0]) : days.yearly && isHabitual(text)) continue;
    const [from, to] = [days.from, days.to].map((day) => zonedTime(partsOf(day), timeZone)) as [number, number];
    return { text: match[0].replace(/[ 的の]+$/, ""), from, to, yearly: days.yearly ?? false };
  }
  return undefined;
}

/** The spans that a period may mean, latest first: itself and, if it is yearly, the same days of `years` earlier years. */
export function spansOf(period: Period, years: number, timeZone: string): Span[] {
  if (!period.yearly) return [period];
  const [from, to] = [period.from, period.to].map((time) => partsOf(dayIn(time, timeZone)));
  return Array.from({ length: years + 1 }, (_, back) => ({
    from: zonedTime({ ...from!, year: from!.year - back }, timeZone),
    to: zonedTime({ ...to!, year: to!.year - back }, timeZone),
  }));
}

/** Whether a question asks how things stand now, so that the newest answer should lead. */
export function asksForCurrent(query: string): boolean {
  return CURRENT.test(query.slice(0, SCANNED_CHARACTERS));
}

export function withoutCurrent(query: string): string {
  return query.replace(new RegExp(CURRENT, "gi"), " ");
}

/** The rest of the question, without the period and the words that only attach it, as in 在三月的時候. */
export function withoutPeriod(query: string, { text }: Period): string {
  const [before = "", ...after] = query.normalize("NFKC").replace(/\s+/g, " ").split(text);
  return `${before.replace(/[在於于] ?$/, "")} ${after.join(" ").replace(/^ ?(?:的?[時时][候点]?|期[間间]|[當当][時时]|당시|때)?[にのはで에는]*/, "")}`;
}
