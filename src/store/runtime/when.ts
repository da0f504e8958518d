import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { findPeriod, type Span } from "../../base/text/periods.ts";
import { parseTime } from "../../base/text/time.ts";
import type { Runtime } from "./context.ts";

type Clock = Pick<Runtime, "config" | "now">;

/** An instant, or the whole of a day, month or period such as 上週. Anything else is refused, naming `field`. */
export function parseWhen({ config, now }: Clock, field: string, text: string): Span {
  const plain = text.normalize("NFKC").trim();
  const period = ["", "in ", "on "].map((word) => findPeriod(word + plain, now(), config.time_zone)).find(Boolean);
  if (period && period.text.length >= plain.length) return period;
  const time = parseTime(plain, config.time_zone);
  if (time !== undefined) return { from: time, to: time + 1 };
  throw new HaimaError(
    "INVALID_INPUT",
    say`${field}: "${text}" is not a date.`,
    'Write it as 2026-03-01, 2026-03-01T09:30, or "last week".',
  );
}

/** Both bounds include the day or period that they name. */
export function parseRange(
  clock: Clock,
  since: string | undefined,
  until: string | undefined,
): { since?: number; until?: number } {
  const from = since === undefined ? undefined : parseWhen(clock, "since", since).from;
  const to = until === undefined ? undefined : parseWhen(clock, "until", until).to;
  if (from !== undefined && to !== undefined && to <= from) {
    throw new HaimaError("INVALID_INPUT", say`until: "${until}" is before "${since}".`, "Swap them.");
  }
  return { since: from, until: to };
}

export function isoTime(time: number): string {
  return new Date(time).toISOString().replace(".000Z", "Z");
}

/** In the years 1 to 9999, which every reader of a date can show. */
export function isPlausibleTime(time: number): boolean {
  return time >= -62_135_596_800_000 && time < 253_402_214_400_000;
}
