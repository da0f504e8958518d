import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { userHome } from "../../store/settings/home.ts";
import { loadConfig, valueAt } from "../../store/settings/load.ts";
import type { Config } from "../../store/settings/settings.ts";

const CONNECTION_KEYS = ["url", "token", "database_url"];

/** Where the store is, as far as only variables say so. Hosts start haima without them. */
export async function unsavedConnection(config: Config): Promise<Record<string, unknown>> {
  const saved = await loadConfig({ HAIMA_HOME: config.home });
  const unsaved = CONNECTION_KEYS.filter((key) => valueAt(config, [key]) !== valueAt(saved, [key]));
  return Object.fromEntries(unsaved.map((key) => [key, valueAt(config, [key])]));
}

/** The server that palace-daemon's clients on this machine use, if haima has none yet. */
export function palaceConnection(config: Config): { path: string; settings: Record<string, unknown> } | undefined {
  const path = join(userHome(config.environment), ".config", "palace-daemon", "env");
  if (config.url || !existsSync(path)) return undefined;
  const { PALACE_DAEMON_URL: url, PALACE_API_KEY: token } = parseEnv(readFileSync(path, "utf8")) as Record<
    string,
    string
  >;
  return url ? { path, settings: { url, ...(token && { token }) } } : undefined;
}
