import type { Environment } from "../../../store/settings/settings.ts";
import type { JsonObject } from "../../sources/json.ts";
import { arrayOf, objectOf } from "../../sources/json.ts";
import type { Change } from "./change.ts";
import { editFile } from "./change.ts";
import { valueAt, withoutValue, withValue } from "./jsonc.ts";

export interface Target {
  host: string;
  /** The host's own folder. */
  root: string;
  agent: string;
  /** The project's folder. Absent for the user's scope. */
  directory?: string;
  variables: Environment;
  /** How to start haima. */
  command: string[];
  /** The data folder, when it is not the default. */
  home?: string;
  platform: string;
  remove: boolean;
  /** The tools that need no approval. With none, permissions are left as they are. */
  readingTools: string[];
  /** The permissions that an earlier set-up added. */
  granted?: string[];
  /** Its hooks can call the running MCP server. */
  callsServer?: boolean;
  /** The seconds that the agent may be kept waiting. */
  timeout: number;
}

/** The seconds that a host gives a hook's process. At a start it may have to migrate the store, and is not cut short. */
export function timeoutOf(event: string, { timeout }: Target): number {
  // Codex allows no more there.
  if (event === "SessionEnd") return 3;
  return /prompt|tool|BeforeAgent/i.test(event) ? timeout : Math.max(10, timeout);
}

function variablesOf({ agent, home }: Target): Record<string, string> {
  return { HAIMA_AGENT: agent, ...(home && { HAIMA_HOME: home }) };
}

/** Hooks cannot be given variables in every host, so they get flags. */
export function hookCommand({ command, host, agent, home }: Target): string[] {
  return [...command, "hook", "--host", host, "--agent", agent, ...(home ? ["--home", home] : [])];
}

/** Keeps whatever the user added to the entry, such as a timeout or `--tools`. */
export function serverEntry(target: Target, old: unknown): JsonObject {
  const { args, env } = objectOf(old);
  const [command, ...rest] = target.command;
  const added = arrayOf(args).includes("mcp") ? arrayOf(args).slice(arrayOf(args).indexOf("mcp") + 1) : [];
  return {
    ...objectOf(old),
    command,
    args: [...rest, "mcp", ...added],
    env: { ...objectOf(env), ...variablesOf(target) },
  };
}

export function withServer(text: string, target: Target, defaults: JsonObject = {}): string {
  const at = ["mcpServers", "haima"];
  return target.remove
    ? withoutValue(text, at)
    : withValue(text, at, { ...defaults, ...serverEntry(target, valueAt(text, at)) });
}

export function mcpServers(path: string, target: Target, defaults: JsonObject = {}): Change {
  return editFile(path, "{}\n", (text) => withServer(text, target, defaults));
}
