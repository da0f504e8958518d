import { CLOCK_PATTERN, dayOf, parseClock, parseTime, type WallTime } from "../../../base/text/time.ts";
import { WORDED_DATE } from "../../../base/text/worded-dates.ts";

/** How phones write dates and times, in their owner's language and calendar. */

const MARK = String.raw`[\u200e\u200f\u061c]?`;
const ERAS: Record<string, number> = { 民國: 1911, 民国: 1911, 令和: 2018, R: 2018, 平成: 1988, H: 1988 };
const ERA = Object.keys(ERAS).join("|");
const NUMERIC = String.raw`(?:(?:${ERA}) ?)?\d{1,4}${MARK}[-/.年년] ?\d{1,2}${MARK}[-/.月월] ?\d{1,4}[.日일]?`;

export const DATE = String.raw`(?:${NUMERIC}|${WORDED_DATE})(?:\s(?:[грrd]\.|BE|AP|AH|هـ))?`;

/** Other languages' words for a part of the day, under one that `parseClock` knows. */
const PERIODS = Object.entries({
  上午: "ص|ق.ظ.|قبل‌ازظهر|π.μ.|ÖÖ|SA|PG|vorm.|morgens|ap.|fm|dop.|de.|da manhã|da madrugada|de la mañana|de la madrugada|in the morning|पूर्वाह्न|सुबह|ก่อนเที่ยง|לפנה״צ|새벽|아침|朝",
  下午: "م|ب.ظ.|بعدازظهر|μ.μ.|ÖS|CH|PTG|nachm.|mittags|abends|ip.|em|odp.|du.|da tarde|de la tarde|in the afternoon|in the evening|अपराह्न|दोपहर|शाम|หลังเที่ยง|אחה״צ|낮|저녁|夕方",
  晚上: "nachts|da noite|de la noche|at night|रात|밤|夜",
  "": "Uhr|น.|uur|hs.",
}).map(([known, words]) => [known, words.replaceAll(".", "\\.")] as const);
const PERIOD = PERIODS.map(([, words]) => words).join("|");
const PERIOD_TESTS = PERIODS.map(
  ([known, words]) => [known, new RegExp(String.raw`^(?:${words})\s?\d|\d\s?(?:${words})$`)] as const,
);
const DIGITS = String.raw`\d{1,2}(?:[:.]|\s?h\s?)\d\d(?:[:.]\d\d)?`;

export const CLOCK = String.raw`(?:${DIGITS}\s?(?:${PERIOD})|(?:${PERIOD})\s?${DIGITS}|${CLOCK_PATTERN}|\d{1,2}\s?h\s?\d\d)`;

/** What stands between a date and its time: a comma, or a word such as "à" or "klo". */
export const AT = String.raw`${MARK}[,，،]?${MARK}\s?(?:(?:at|às?|a\u0300s?|a\slas?|alle(?: ore)?|um|om|klo|kl\.?|o|в|lúc|pukul|เวลา)\s)?${MARK}`;

export function readClock(text: string): ReturnType<typeof parseClock> {
  const usual = parseClock(text);
  if (usual) return usual;
  const period = PERIOD_TESTS.find(([, test]) => test.test(text))?.[0] ?? "";
  return parseClock(period + (new RegExp(DIGITS).exec(text)?.[0].replace(/\s?h\s?/, ":") ?? ""));
}

/** Arabic, Persian, Devanagari, Bengali and Thai digits become 0 to 9. The length stays the same. */
export function plainDigits(text: string): string {
  return text.replace(/[٠-٩۰-۹०-९০-৯๐-๙]/g, (digit) => {
    const code = digit.charCodeAt(0);
    return String((code & 15) - (code > 0x900 && code < 0xa00 ? 6 : 0));
  });
}

/** 14-Mar-25 becomes 14 Mar 2025. */
export function withFullYear(text: string): string {
  return text.replace(/^(\d\d)-([\p{L}.]{3,6})-(\d\d)\b/u, "$1 $2 20$3");
}

/** A date in figures alone, with the year first wherever its spelling shows which number is the year. */
export function plainDate(date: string): string {
  const time = /\p{L}[\p{L}\p{M}.]/u.test(date) ? parseTime(withFullYear(date), "UTC") : undefined;
  if (time !== undefined) return dayOf(time, "UTC");
  const [first = "", ...rest] = date.match(/\d+/g) ?? [];
  const era = ERAS[/^[^\d ]*/.exec(date)![0]] ?? (first.length === 3 ? ERAS.民國 : undefined);
  if (era) return [era + Number(first), ...rest].join("/");
  return first.length === 2 && /[年년]/.test(date) ? [`20${first}`, ...rest].join("/") : date.replace(/\D+$/, "");
}

const DAY = 86_400_000;
/** The day on which each calendar's year 1 began, and the mean lengths of its year and month. */
const CALENDARS = {
  persian: { epoch: Date.UTC(622, 2, 22), year: 365.2422, month: 30.7 },
  "islamic-umalqura": { epoch: Date.UTC(622, 6, 19), year: 354.3671, month: 29.53 },
};
const formats = new Map<string, Intl.DateTimeFormat>();

/** `Intl` converts only from Gregorian dates, so the days around an estimate are tried. */
function fromCalendar(calendar: keyof typeof CALENDARS, { year, month, day }: WallTime): WallTime {
  const format = formats.get(calendar) ?? new Intl.DateTimeFormat("en-US", { calendar, timeZone: "UTC" });
  formats.set(calendar, format);
  const lengths = CALENDARS[calendar];
  const guess = lengths.epoch + Math.round((year - 1) * lengths.year + (month - 1) * lengths.month + day - 1) * DAY;
  for (let offset = -5; offset <= 5; offset++) {
    const date = new Date(guess + offset * DAY);
    if (format.format(date).startsWith(`${month}/${day}/${year}`))
      return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
  }
  return { year, month: 0, day };
}

/** No chat is older than 2009, so the year alone tells the calendar: 2568 or 68 is Buddhist, 1403 Persian, 1446 Hijri. */
export function gregorian(date: WallTime): WallTime {
  const { year } = date;
  if (year < 100) return { ...date, year: year + (year >= 52 && year < 90 ? 1957 : 2000) };
  if (year >= 2500 && year < 2700) return { ...date, year: year - 543 };
  return year >= 1380 && year < 1500 ? fromCalendar(year < 1430 ? "persian" : "islamic-umalqura", date) : date;
}

const LANGUAGES = "en zh-TW zh-CN ja ko th id ms vi es pt fr de it nl ru tr ar".split(" ");
const UNLISTED_WEEKDAYS = ["อา จ อ พ พฤ ศ ส", "sun mon tues weds thurs fri sat"];
let weekdays: Map<string, number[]> | undefined;

const weekdayKey = (name: string): string => name.toLowerCase().replace(/[.\s]|^星期|^[週周]/g, "");

/** The days that a name may stand for, Sunday being 0. Empty for any other word. */
export function weekdaysNamed(name: string): number[] {
  if (!weekdays) {
    weekdays = new Map();
    for (const names of UNLISTED_WEEKDAYS)
      for (const [day, name] of names.split(" ").entries()) weekdays.set(name, [day]);
    for (const language of LANGUAGES) {
      for (const weekday of ["short", "long"] as const) {
        const format = new Intl.DateTimeFormat(language, { weekday, timeZone: "UTC" });
        for (let day = 0; day < 7; day++) {
          const key = weekdayKey(format.format((3 + day) * DAY));
          weekdays.set(key, [...(weekdays.get(key) ?? []), day]);
        }
      }
    }
  }
  return weekdays.get(weekdayKey(name)) ?? [];
}
