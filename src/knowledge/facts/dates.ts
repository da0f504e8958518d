import type { Context } from "../../store/runtime/context.ts";
import { parseWhen } from "../../store/runtime/when.ts";
import { LONGEST_DAY } from "./validity.ts";

/** Replacing "from today" replaces from now, and so also what began earlier today. */
export function firstMoment(context: Context, field: string, text: string, replaces = false): number {
  const now = context.batch.time;
  const span = parseWhen(context, field, text);
  const isToday = span.to - span.from <= LONGEST_DAY && span.from <= now && now < span.to;
  return replaces && isToday ? now : span.from;
}

/** Exclusive: a day or a month is held to its close, and a moment ends at once. */
export function lastMoment(context: Context, text: string): number {
  const { from, to } = parseWhen(context, "to", text);
  return to - from > 1 ? to : from;
}
