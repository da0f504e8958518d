import { Cron } from "croner";
import type { Config } from "../model/config.ts";
import { HaimaError, messageOf } from "../model/errors.ts";
import type { Trigger } from "../model/sleep.ts";
import { LOCAL_ZONE } from "../text/time.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export interface Situation {
  /** When the oldest thing that deep sleep has not seen arrived. Null when there is none. */
  waitingSince: number | null;
  /** The newest activity, stalled conversations aside. */
  activeAt: number;
  /** A conversation is being probed, or is suspect. */
  unsettled: boolean;
}

export function nextNight({ sleep, time_zone }: Config, after: number): number | undefined {
  if (sleep.cron === "off") return undefined;
  try {
    const schedule = new Cron(sleep.cron, time_zone === LOCAL_ZONE ? {} : { timezone: time_zone });
    return schedule.nextRun(new Date(after))?.getTime();
  } catch (error) {
    throw new HaimaError("INVALID_CONFIG", `sleep.cron: ${messageOf(error)}.`, "Use a schedule such as `0 3 * * *`.");
  }
}

/** Why deep sleep is due, if it is. Nights that were missed count as one. */
export function deepTrigger(config: Config, situation: Situation, now: number): Trigger | undefined {
  const { waitingSince, activeAt, unsettled } = situation;
  if (waitingSince === null) return undefined;
  if (!unsettled && now - activeAt >= config.sleep.quiet_hours * HOUR) return "quiet";
  if ((nextNight(config, waitingSince) ?? Infinity) <= now) return "nightly";
  return now - waitingSince >= config.sleep.max_delay_hours * HOUR ? "overdue" : undefined;
}
