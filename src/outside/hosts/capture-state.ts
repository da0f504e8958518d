import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Config, Environment } from "../../store/settings/settings.ts";
import { objectOf, tryJson } from "../sources/json.ts";
import { isPaused } from "./capture-rules.ts";
import { HOSTS, type Host } from "./names.ts";
import { historyPaths } from "./paths.ts";

const DAY = 86_400_000;

/** One run of `haima setup`. */
export interface Installation {
  agent: string;
  time: number;
  /** The project's folder. Absent for the user's scope. */
  directory?: string;
  variables: Environment;
  command: string[];
  /** The `SETUP_REVISION` that wrote it. Absent from the first. */
  revision?: number;
}

/** Kept in files, because it has to say so when the store cannot be reached. */
export interface HostState {
  installations?: Installation[];
  /** The last capture that went through, even with nothing new. */
  success?: number;
  error?: { time: number; message: string };
  /** When the last catch-up scan began. */
  scanned?: number;
}

export const CaptureHealth = z.object({
  host: z.string(),
  last_success: z.string().nullable(),
  last_error: z.string().nullable(),
  last_error_time: z.string().nullable(),
  failing: z.boolean().describe("The latest attempt failed"),
  stale: z.boolean().describe("Its history has grown, and nothing was captured for a day"),
});

export function hostState(home: string, host: Host): HostState {
  const path = join(home, "hosts", `${host}.json`);
  return existsSync(path) ? objectOf(tryJson(readFileSync(path, "utf8"))) : {};
}

export async function updateHostState(home: string, host: Host, change: HostState): Promise<void> {
  const { default: writeFile } = await import("write-file-atomic");
  mkdirSync(join(home, "hosts"), { recursive: true, mode: 0o700 });
  writeFile.sync(join(home, "hosts", `${host}.json`), JSON.stringify({ ...hostState(home, host), ...change }), {
    mode: 0o600,
    fsync: false,
  });
}

/** A database in use grows in its write-ahead log, not in its own file. */
export function lastWritten(path: string): number {
  return Math.max(...[path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0));
}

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
