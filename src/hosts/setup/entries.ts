import type { Environment } from "../../runtime/settings.ts";
import type { JsonObject } from "../../sources/json.ts";
import { arrayOf, objectOf, stringOf } from "../../sources/json.ts";
import type { Host } from "../names.ts";
import type { Change } from "./change.ts";
import { editFile } from "./change.ts";
import { valueAt, withoutValue, withValue } from "./jsonc.ts";
import { shellLine } from "./launch.ts";

export interface Target {
  host: Host;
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
  /** The tools that need no approval. */
  readingTools: string[];
}

const HOOK_EVENTS = ["SessionStart", "SubagentStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"];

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

export function mcpServers(path: string, target: Target, defaults: JsonObject = {}): Change {
  const at = ["mcpServers", "haima"];
  return editFile(path, "{}\n", (text) =>
    target.remove
      ? withoutValue(text, at)
      : withValue(text, at, { ...defaults, ...serverEntry(target, valueAt(text, at)) }),
  );
}

function withHook(text: string, event: string, target: Target): string {
  const groups = arrayOf(valueAt(text, ["hooks", event])).map((group) => arrayOf(objectOf(group).hooks));
  const isOurs = (hook: unknown): boolean =>
    new RegExp(String.raw`\bhaima(?:\.cmd)?['"]? hook\b| hook --host ${target.host} --agent `).test(
      stringOf(objectOf(hook).command) ?? "",
    );
  const group = groups.findIndex((hooks) => hooks.some(isOurs));
  const at = ["hooks", event, group, "hooks", groups[group]?.findIndex(isOurs) ?? 0];
  if (target.remove)
    return group < 0
      ? text
      : withHook(withoutValue(text, groups[group]?.length === 1 ? at.slice(0, 3) : at), event, target);
  const command = shellLine(hookCommand(target), target.platform, target.host === "codex");
  if (group >= 0) return withValue(text, [...at, "command"], command);
  // Codex allows SessionEnd three seconds at most.
  return withValue(text, ["hooks", event, groups.length], {
    hooks: [{ type: "command", command, timeout: event === "SessionEnd" ? 3 : 10 }],
  });
}

export function withHooks(text: string, target: Target): string {
  return HOOK_EVENTS.reduce((edited, event) => withHook(edited, event, target), text);
}
