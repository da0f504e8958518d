import { existsSync, statSync } from "node:fs";
import { captureHealth } from "../../outside/hosts/capture-state.ts";
import { isFolderRule, isPaused } from "../../store/runtime/capture-rules.ts";
import { expandPath } from "../../store/settings/home.ts";
import { loadConfig } from "../../store/settings/load.ts";
import { saveSettings } from "../../store/settings/save.ts";
import type { Config } from "../../store/settings/settings.ts";
import { type Connect, type Drained, drain } from "./drain.ts";
import { Spool } from "./spool.ts";

export interface CaptureRequest {
  action: "status" | "pause" | "resume" | "exclude" | "include" | "now";
  target?: string;
  minutes?: number;
}

export interface CaptureState extends Partial<Drained> {
  paused: boolean;
  exclude: string[];
  waiting: number;
  hosts: ReturnType<typeof captureHealth>;
}

/** A pause is kept after it ends, or the next read of a log would take what was said during it. */
function pausesEndedAt({ capture }: Config, now: string): string[] {
  return capture.pauses.map((pause) => {
    const [from, to] = pause.split("/");
    return to && Date.parse(to) <= Date.parse(now) ? pause : `${from}/${now}`;
  });
}

function ruleFor(target: string, { environment }: Config, directory: string): string {
  const path = expandPath(target, environment, directory);
  return isFolderRule(target) || target.startsWith(".") || (existsSync(path) && statSync(path).isDirectory())
    ? path
    : target;
}

export async function controlCapture(
  connect: Connect,
  config: Config,
  { action, target = ".", minutes }: CaptureRequest,
  directory: string,
): Promise<CaptureState> {
  const now = new Date().toISOString();
  if (action === "pause" || action === "resume") {
    const until = minutes ? new Date(Date.parse(now) + minutes * 60_000).toISOString() : "";
    const pauses = [...pausesEndedAt(config, now), ...(action === "pause" ? [`${now}/${until}`] : [])];
    await saveSettings(config.home, { "capture.pauses": pauses });
  } else if (action === "exclude" || action === "include") {
    const rule = ruleFor(target, config, directory);
    const others = config.capture.exclude.filter((other) => other !== rule && other !== target);
    await saveSettings(config.home, { "capture.exclude": action === "exclude" ? [...others, rule] : others });
  }
  const drained = action === "now" ? await drain(connect, config) : {};
  const current = await loadConfig(config.environment);
  return {
    paused: isPaused(current, Date.now()),
    exclude: current.capture.exclude,
    waiting: new Spool(config.home).waiting,
    hosts: captureHealth(current, Date.now()),
    ...drained,
  };
}
