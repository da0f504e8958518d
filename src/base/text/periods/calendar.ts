/** A calendar day with no zone, as days since 1970. */
export type Day = number;

export type Unit = "day" | "week" | "month" | "quarter" | "year";

/** Whole days, `to` exclusive. */
export interface Days {
  from: Day;
  to: Day;
  yearly?: true;
  /** A weekday that names no week. */
  weekly?: true;
}

const DAY_MS = 86_400_000;

/** Months and dates beyond their range carry over, so month 0 is the December before. */
export function dayAt(year: number, month: number, date: number): Day {
  return Date.UTC(year, month - 1, date) / DAY_MS;
}

export function partsOf(day: Day): { year: number; month: number; day: number } {
  const date = new Date(day * DAY_MS);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

/** Monday is 0. */
function weekdayOf(day: Day): number {
  return (day + 3) % 7;
}

export function oneDay(day: Day): Days {
  return { from: day, to: day + 1 };
}

/** The whole unit that lies `offset` units from the one holding `today`. */
export function unitAt(today: Day, unit: Unit, offset: number): Days {
  if (unit === "day") return oneDay(today + offset);
  if (unit === "week") {
    const monday = today - weekdayOf(today) + 7 * offset;
    return { from: monday, to: monday + 7 };
  }
  const { year, month } = partsOf(today);
  const months = { month: 1, quarter: 3, year: 12 }[unit];
  const first = month - ((month - 1) % months) + offset * months;
  return { from: dayAt(year, first, 1), to: dayAt(year, first + months, 1) };
}

/** The `count` units that end with today. */
export function lastUnits(today: Day, unit: Unit, count: number): Days {
  return {
    from: today - Math.ceil(count * { day: 1, week: 7, month: 30.4, quarter: 91, year: 365 }[unit]),
    to: today + 1,
  };
}

export function weekdayIn(week: Days, weekday: number): Days {
  return oneDay(week.from + weekday);
}

export function weekendOf(week: Days): Days {
  return { from: week.from + 5, to: week.to };
}

/** The latest such weekday up to `day`. */
export function latestWeekday(day: Day, weekday: number): Days {
  return oneDay(day - ((weekdayOf(day) - weekday + 7) % 7));
}

/** A month or a day of it; without a year, the latest one that has begun. Undefined if the calendar has none. */
export function named(today: Day, year: number | undefined, month: number, date?: number): Days | undefined {
  if (month < 1 || month > 12) return undefined;
  if (year === undefined) {
    const thisYear = partsOf(today).year;
    const past = [0, 1, 2, 3, 4].map((back) => named(today, thisYear - back, month, date));
    const latest = past.find((days) => days !== undefined && days.from <= today);
    return latest && { ...latest, yearly: true };
  }
  if (date === undefined) return unitAt(dayAt(year, month, 1), "month", 0);
  const day = dayAt(year, month, date);
  return partsOf(day).month === month ? oneDay(day) : undefined;
}

export function wholeYear(year: number): Days {
  return unitAt(dayAt(year, 1, 1), "year", 0);
}

/** Reads one way of naming a period from the groups of its pattern. */
export type Rule = [
  pattern: RegExp,
  read: (groups: Record<string, string | undefined>, today: Day) => Days | undefined,
];

/** Rules, and what any text that they match must hold. Compiling a pattern takes as long as a search; a cue does not. */
export type CuedRules = [cue: RegExp, ...rules: Rule[]];
