import pLimit, { type LimitFunction } from "p-limit";
import { messageOf } from "../../base/errors.ts";
import { configStamp } from "../settings/home.ts";
import { loadConfig } from "../settings/load.ts";
import type { Runtime } from "./context.ts";
import { defineService } from "./context.ts";

/** Who the process is, which store it has open and what guards it wait for a restart. */
const FIXED = [
  "agent",
  "project",
  "url",
  "token",
  "url_retry_seconds",
  "database_url",
  "server",
  "roots",
  "home",
  "environment",
];

interface Following {
  inTurn: LimitFunction;
  /** Why the file as it is now was not taken. */
  fault?: string;
  /** Told of each attempt, with its fault. */
  listener?(fault: string | undefined): void;
}

export const settingsState = defineService((): Following => ({ inTurn: pLimit(1) }));

async function reload(runtime: Runtime): Promise<void> {
  const { config } = runtime;
  const state = settingsState(runtime);
  const stamp = configStamp(config.home);
  if (stamp === config.loaded.stamp) return;
  try {
    const [current, next] = [
      config,
      await loadConfig(config.environment, config.loaded.overrides),
    ] as unknown as Record<string, unknown>[];
    // A section that did not change stays the same object, so that what was built on it can be kept.
    for (const key of new Set([...Object.keys(current!), ...Object.keys(next!)]))
      if (!FIXED.includes(key) && JSON.stringify(current![key]) !== JSON.stringify(next![key]))
        current![key] = next![key];
    state.fault = undefined;
  } catch (error) {
    config.loaded = { ...config.loaded, stamp };
    state.fault = messageOf(error);
  }
  state.listener?.(state.fault);
}

/** Brings the settings up to date with their file. Every request and every job begins with this. */
export async function followSettings(runtime: Runtime): Promise<void> {
  if (configStamp(runtime.config.home) !== runtime.config.loaded.stamp)
    await settingsState(runtime).inTurn(reload, runtime);
}
