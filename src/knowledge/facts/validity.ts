import { dayOf } from "../../base/text/time.ts";
import { isoTime } from "../../store/runtime/when.ts";
import type { Fact } from "./fact.ts";

/** The longest day, which is the one on which the clocks go back. */
export const LONGEST_DAY = 25 * 3_600_000;

type Window = Pick<Fact, "validFrom" | "validTo">;

export const startOf = ({ validFrom }: Window): number => validFrom ?? Number.NEGATIVE_INFINITY;
export const endOf = ({ validTo }: Window): number => validTo ?? Number.POSITIVE_INFINITY;

export function holdsAt(fact: Window, time: number): boolean {
  return startOf(fact) <= time && time < endOf(fact);
}

export function overlap(a: Window, b: Window): boolean {
  return startOf(a) < endOf(b) && startOf(b) < endOf(a);
}

/** One's last day is the other's first. That day belongs to the later one. */
export function handsOver(earlier: Window, later: Window): boolean {
  const shared = endOf(earlier) - startOf(later);
  return startOf(earlier) < startOf(later) && endOf(earlier) < endOf(later) && shared > 0 && shared <= LONGEST_DAY;
}

/** A bound as people write it: a day where it falls on midnight, and for an end the last day that is included. */
export function boundOf(time: number | null, side: "from" | "to", timeZone: string): string | null {
  if (time === null) return null;
  const [before, after] = [dayOf(time - 1, timeZone), dayOf(time, timeZone)];
  if (before === after) return isoTime(time);
  return side === "from" ? after : before;
}

/** `Kiln → owner → Mei (2022-01-01 to 2025-02-28)`, on one line. */
export function statementOf(fact: Fact, timeZone: string): string {
  const from = fact.validFrom === null ? null : dayOf(fact.validFrom, timeZone);
  const to = fact.validTo === null ? null : dayOf(fact.validTo - 1, timeZone);
  return `${fact.subject} → ${fact.predicate} → ${fact.object}${periodOf(from, to)}`;
}

export function periodOf(from: string | null, to: string | null): string {
  if (from && to) return ` (${from} to ${to})`;
  return from ? ` (since ${from})` : to ? ` (until ${to})` : "";
}
