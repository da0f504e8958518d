import * as z from "zod";
import { isPaused } from "../../store/runtime/capture-rules.ts";
import type { Config } from "../../store/settings/settings.ts";
import { hostState, lastWritten } from "./host-state.ts";
import { HOSTS } from "./names.ts";
import { historyPaths } from "./paths.ts";

const DAY = 86_400_000;

export const CaptureHealth = z.object({
  host: z.string().describe("Its name"),
  last_success: z.string().nullable().describe("When it was last captured"),
  last_error: z.string().nullable().describe("Why capture last failed"),
  last_error_time: z.string().nullable().describe("When that was"),
  failing: z.boolean().describe("The latest attempt failed"),
  stale: z.boolean().describe("Its history has grown, and nothing was captured for a day"),
});

/** Each host that was set up, or has sent an event, on this machine. */
export function captureHealth(config: Config, now: number): z.output<typeof CaptureHealth>[] {
  return HOSTS.flatMap((host) => {
    const { installations = [], success, error } = hostState(config.home, host);
    if (installations.length === 0 && !success && !error) return [];
    const user = installations.find((installation) => !installation.directory);
    const since = Math.max(success ?? 0, user?.time ?? 0);
    // A conversation begun just now, after a quiet weekend, has had no chance yet.
    const missed = (path: string): boolean => {
      const written = lastWritten(path);
      return written > since + 60_000 && written < now - 60_000 && !isPaused(config, written);
    };
    const iso = (time: number | undefined): string | null => (time ? new Date(time).toISOString() : null);
    return {
      host,
      last_success: iso(success),
      last_error: error?.message ?? null,
      last_error_time: iso(error?.time),
      failing: error !== undefined && error.time >= (success ?? 0),
      stale:
        now - since > DAY &&
        (user ? historyPaths(host, user.variables).some(missed) : Boolean(success && error && error.time > success)),
    };
  });
}

/** One line for wake-up. It names no time, so that it stays the same from one call to the next. */
export function captureWarning(config: Config, now: number): string | undefined {
  const hosts = captureHealth(config, now)
    .filter((health) => health.stale)
    .map((health) => health.host);
  return hosts.length > 0
    ? `Warning: nothing has been captured from ${hosts.join(" or ")} for over a day. Ask the user to run \`haima doctor\`.`
    : undefined;
}
