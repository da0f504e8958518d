import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { objectOf, tryJson } from "../../outside/sources/json.ts";
import { configStamp } from "../../store/settings/home.ts";
import type { Environment } from "../../store/settings/settings.ts";

export interface HookSettings {
  every: number;
  recall: boolean;
  timeoutMs: number;
}

/** Read from a copy while `config.yaml` is unchanged, since loading its parser costs more than all the rest of a hook. */
export async function hookSettings(home: string, environment: Environment): Promise<HookSettings> {
  const version = `${configStamp(home)} ${environment.HAIMA_RECALL_TIMEOUT_SECONDS}`;
  const path = join(home, "spool", "settings");
  const copy = objectOf(existsSync(path) && tryJson(readFileSync(path, "utf8")));
  if (copy.version === version)
    return { every: Number(copy.every), recall: copy.recall === true, timeoutMs: Number(copy.timeoutMs) };
  const { loadConfig } = await import("../../store/settings/load.ts");
  const { capture, recall } = await loadConfig(environment);
  const settings = { every: capture.every, recall: recall.enabled, timeoutMs: recall.timeout_seconds * 1000 };
  writeFileSync(path, JSON.stringify({ version, ...settings }), { mode: 0o600 });
  return settings;
}
