import * as z from "zod";
import { HaimaError } from "../../../base/errors.ts";
import { parseTime } from "../../../base/text/time.ts";
import type { Session } from "../../client/tool.ts";

export const periodFields = { since: z.string().optional(), before: z.string().optional() };

/** MemPalace's `before` leaves out the day or instant that it names, where haima's `until` takes it in. */
export function periodOf(
  { since, before }: { since?: string; before?: string },
  { config }: Session,
): { since?: string; until?: string } {
  const end = before ? parseTime(before, config.time_zone) : undefined;
  if (before && end === undefined)
    throw new HaimaError("INVALID_INPUT", `before: "${before}" is not a date.`, "Write it as 2026-03-01.");
  return { since: since || undefined, until: end === undefined ? undefined : new Date(end - 1).toISOString() };
}
