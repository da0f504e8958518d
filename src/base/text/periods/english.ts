import {
  type CuedRules,
  type Day,
  type Days,
  dayAt,
  lastUnits,
  latestWeekday,
  named,
  oneDay,
  partsOf,
  type Unit,
  unitAt,
  weekdayIn,
  weekendOf,
  wholeYear,
} from "./calendar.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
const COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const SEASONS: Record<string, number> = { spring: 3, summer: 6, autumn: 9, fall: 9, winter: 12 };

const MONTH = `(?<month>${MONTHS.join("|")}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\\.?)`;
const MONTH_CUE = /jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec/i;
const DATE = "(?<date>\\d{1,2})(?:st|nd|rd|th)?";
const YEAR = "(?<year>(?:19|20)\\d\\d)";
const OF_YEAR = `(?:,? ?(?:of )?(?:${YEAR}|(?<which>last|this) year))`;
const WEEKDAY = `(?<weekday>${WEEKDAYS.join("|")})`;
const UNIT = "(?<unit>day|week|month|quarter|year)s?";
const COUNT = `(?<count>\\d{1,3}|an?|${COUNTS.join("|")})`;
const LAST = "(?<which>last|previous|this)";

type Groups = Record<string, string | undefined>;

function pattern(source: string): RegExp {
  return new RegExp(`(?<![a-z\\d_./-])${source}(?![a-z\\d_]|[./-]\\d)`, "i");
}

function countOf(count: string): number {
  return /^\d/.test(count) ? Number(count) : Math.max(1, COUNTS.indexOf(count));
}

function offsetOf(which: string | undefined): number {
  return which === "this" ? 0 : -1;
}

function yearOf({ year, which }: Groups, today: Day): number | undefined {
  if (year) return Number(year);
  return which ? partsOf(today).year + offsetOf(which) : undefined;
}

function monthOf(month: string): number {
  return /^\d/.test(month) ? Number(month) : MONTHS.findIndex((name) => name.startsWith(month.slice(0, 3))) + 1;
}

function date(groups: Groups, today: Day): Days | undefined {
  return named(today, yearOf(groups, today), monthOf(groups.month!), groups.date ? Number(groups.date) : undefined);
}

function lastWeekday({ weekday }: Groups, today: Day): Days {
  return latestWeekday(today - 1, WEEKDAYS.indexOf(weekday!));
}

function threeMonths(year: number, first: number): Days {
  return { from: dayAt(year, first, 1), to: dayAt(year, first + 3, 1) };
}

/** Longer forms come first, since the first rule that matches decides. */
export const ENGLISH: CuedRules[] = [
  [
    /\d[-/.]\d/,
    [new RegExp(`(?<![a-z\\d.])${YEAR}([-/.])(?<month>\\d\\d?)\\2(?<date>\\d\\d?)(?!\\d|\\.\\d)`, "i"), date],
    [pattern(`${YEAR}[-/](?<month>\\d\\d)`), date],
  ],
  [
    MONTH_CUE,
    [pattern(`${DATE}(?: of)? ?${MONTH}${OF_YEAR}`), date],
    [pattern(`${MONTH} (?:the )?${DATE}${OF_YEAR}`), date],
    [pattern(`${MONTH}${OF_YEAR}`), date],
    // "2 may be enough" and "may 3 people join" name no day.
    [pattern(`${DATE}(?: of)? ${MONTH}(?<!(?<!on )\\b\\d+ may(?= [a-z]))`), date],
    [pattern(`${MONTH} (?:the )?${DATE}(?<!^may \\d+(?= [a-z]))`), date],
  ],
  [
    /spring|summer|autumn|fall|winter|q\d/i,
    [
      pattern(`(?<season>${Object.keys(SEASONS).join("|")})${OF_YEAR}`),
      (groups, today) => threeMonths(yearOf(groups, today)!, SEASONS[groups.season!]!),
    ],
    [
      pattern(`q(?<quarter>[1-4])${OF_YEAR}`),
      (groups, today) => threeMonths(yearOf(groups, today)!, Number(groups.quarter) * 3 - 2),
    ],
  ],
  [
    MONTH_CUE,
    [
      pattern(`last ${MONTH}`),
      ({ month }, today) => {
        const { from, to } = named(unitAt(today, "month", -1).from, undefined, monthOf(month!))!;
        return { from, to };
      },
    ],
    [pattern(`this ${MONTH}(?<!may)`), ({ month }, today) => named(today, partsOf(today).year, monthOf(month!))],
    [pattern(`(?:in|during|of|early|late|mid|around|from|for)[ -]${MONTH}(?!['’]s)`), date],
  ],
  [/ \d{4}/, [pattern(`(?:in|during|of|from|year) ${YEAR}`), ({ year }) => wholeYear(Number(year))]],
  [
    /day|night|week|month|quarter|year|this/i,
    [pattern("(?:the )?day before yesterday"), (_, today) => oneDay(today - 2)],
    [pattern("(?:yesterday|last night)"), (_, today) => oneDay(today - 1)],
    [pattern("(?:today|tonight|this (?:morning|afternoon|evening))"), (_, today) => oneDay(today)],
    [
      pattern(`${WEEKDAY},? (?:of )?${LAST} week`),
      ({ weekday, which }, today) => weekdayIn(unitAt(today, "week", offsetOf(which)), WEEKDAYS.indexOf(weekday!)),
    ],
    [pattern(`last ${WEEKDAY}`), lastWeekday],
    [
      pattern(`this ${WEEKDAY}`),
      ({ weekday }, today) => weekdayIn(unitAt(today, "week", 0), WEEKDAYS.indexOf(weekday!)),
    ],
    [pattern(`${LAST} weekend`), ({ which }, today) => weekendOf(unitAt(today, "week", offsetOf(which)))],
    [pattern(`(?:the )?${UNIT} before last`), ({ unit }, today) => unitAt(today, unit as Unit, -2)],
    [pattern(`${COUNT} ${UNIT} ago`), ({ count, unit }, today) => unitAt(today, unit as Unit, -countOf(count!))],
    [pattern(`(?:a )?(?:few|couple of) ${UNIT} ago`), ({ unit }, today) => lastUnits(today, unit as Unit, 6)],
    [
      pattern(`(?:(?:last|past) ${COUNT}|past|(?<=in the )last) ${UNIT}(?! of)`),
      ({ count, unit }, today) => lastUnits(today, unit as Unit, count ? countOf(count) : 1),
    ],
    [
      pattern(`${LAST} (?<unit>week|month|quarter|year)(?! of)`),
      ({ which, unit }, today) => unitAt(today, unit as Unit, offsetOf(which)),
    ],
    [pattern(`on ${WEEKDAY}`), (groups, today) => ({ ...lastWeekday(groups, today), weekly: true })],
  ],
];
