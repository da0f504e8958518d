import { Cron } from "croner";
import { HOUR, MINUTE } from "../../base/durations.ts";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { LOCAL_ZONE } from "../../base/text/time.ts";
import type { Db } from "../../store/db/database.ts";
import { lastChange } from "../../store/records/log.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import type { Config } from "../../store/settings/settings.ts";
import { wantsSample } from "./activity.ts";
import { latestActivity, unfinishedTrails, waitingTrails } from "./sql.ts";
import type { Trail, Trigger } from "./state.ts";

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

/** What sleep keeps between runs, as its job's watermark. */
export interface Marks extends Pick<Situation, "waitingSince"> {
  /** The `num` of the last memory collected, and when that arrived. */
  seen: number;
  arrivedAt: number;
  /** The change log's position when the library was last tidied. */
  tidied: number;
  /** For each project, a hash of the traces that the model last generalised from. */
  generalised: Record<string, string>;
  /** What an earlier release kept has been put to this one's gate. */
  isRejudged?: boolean;
}

export function marksOf(watermark: string | null): Marks {
  return { seen: 0, arrivedAt: 0, tidied: 0, waitingSince: null, generalised: {}, ...JSON.parse(watermark ?? "{}") };
}

export async function situationOf(db: Db, { waitingSince, arrivedAt }: Marks): Promise<Situation> {
  const unsettled = (await unfinishedTrails(db)).some(({ state }) => state !== "running");
  return { waitingSince, activeAt: Math.max(arrivedAt, await latestActivity(db)), unsettled };
}

export function idleTrails({ db, config, now }: Runtime): Promise<Trail[]> {
  return waitingTrails(db, { idleSince: now() - config.sleep.idle_minutes * MINUTE, now: now() });
}

/** Reads only, so that a store with nothing to do is never locked. */
export async function hasWork(runtime: Runtime, watermark: string | null): Promise<boolean> {
  const { db, config, now } = runtime;
  const marks = marksOf(watermark);
  return (
    (await lastChange(db)) > marks.tidied ||
    (await unfinishedTrails(db)).some((trail) => wantsSample(trail, now(), config.sleep.quiet_hours * HOUR)) ||
    (await idleTrails(runtime)).length > 0 ||
    (marks.waitingSince !== null && deepTrigger(config, await situationOf(db, marks), now()) !== undefined)
  );
}

/** For a schedule that was typed into the file. */
export function scheduleProblems(config: Config): string[] {
  try {
    nextNight(config, 0);
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}
