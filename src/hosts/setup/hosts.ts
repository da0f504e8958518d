import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "yaml";
import type { Environment } from "../../model/config.ts";
import { HaimaError } from "../../model/errors.ts";
import type { Host } from "../../model/hosts.ts";
import { packagePath } from "../../model/package.ts";
import { allOperations } from "../../operations/index.ts";
import { onlyReads } from "../../operations/operation.ts";
import { userHome } from "../../runtime/home.ts";
import { historyRoot } from "../../sources/histories/paths.ts";
import { arrayOf, type JsonObject, objectOf, stringOf } from "../../sources/json.ts";
import { claudeServersFile } from "../claude-files.ts";
import { type Change, editFile, editLink } from "./change.ts";
import { valueAt, withoutValue, withValue } from "./jsonc.ts";
import { shellLine } from "./launch.ts";
import { codexServer, withCodexServer } from "./toml.ts";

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
}

const HOOK_EVENTS = ["SessionStart", "SubagentStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"];
const DSH_BLOCK = /^# haima: begin[\s\S]*?^# haima: end.*\r?\n?/m;

function variablesOf({ agent, home }: Target): Record<string, string> {
  return { HAIMA_AGENT: agent, ...(home && { HAIMA_HOME: home }) };
}

/** Hooks cannot be given variables in every host, so they get flags. */
function hookCommand({ command, host, agent, home }: Target): string[] {
  return [...command, "hook", "--host", host, "--agent", agent, ...(home ? ["--home", home] : [])];
}

/** Keeps whatever the user added to the entry, such as a timeout or `--tools`. */
function serverEntry(target: Target, old: unknown): JsonObject {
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

function mcpServers(path: string, target: Target, defaults: JsonObject = {}): Change {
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

function withHooks(text: string, target: Target): string {
  return HOOK_EVENTS.reduce((edited, event) => withHook(edited, event, target), text);
}

/** Claude Code asks before any tool that is not listed, whatever its annotations say. Writing still asks. */
function withReadingAllowed(text: string, { remove }: Target): string {
  const at = ["permissions", "allow"];
  const rules = allOperations().flatMap(([name, operation]) =>
    operation.tool && onlyReads(operation) ? `mcp__haima__${name}` : [],
  );
  return rules.reduce((edited, rule) => {
    const allowed = arrayOf(valueAt(edited, at));
    if (!allowed.includes(rule)) return remove ? edited : withValue(edited, [...at, allowed.length], rule);
    return remove ? withoutValue(edited, [...at, allowed.indexOf(rule)]) : edited;
  }, text);
}

function claudeCode(target: Target): Change[] {
  const { directory, variables } = target;
  const folder = directory ? join(directory, ".claude") : historyRoot("claude-code", variables);
  return [
    mcpServers(claudeServersFile(variables, directory), target, { alwaysLoad: true }),
    editFile(join(folder, "settings.json"), "{}\n", (text) => withReadingAllowed(withHooks(text, target), target)),
  ];
}

function codex(target: Target): Change[] {
  const folder = target.directory ? join(target.directory, ".codex") : historyRoot("codex", target.variables);
  const edit = (text: string): string =>
    withCodexServer(text, target.remove ? undefined : serverEntry(target, codexServer(text)));
  return [
    editFile(join(folder, "config.toml"), "", edit),
    editFile(join(folder, "hooks.json"), "{}\n", (text) => withHooks(text, target)),
  ];
}

/** Writes version 1's keys, which version 2 reads too. */
function opencode(target: Target): Change[] {
  const { directory, variables } = target;
  const folder = directory ?? join(variables.XDG_CONFIG_HOME || join(userHome(variables), ".config"), "opencode");
  const plugin = pathToFileURL(packagePath("plugins", "opencode")).href;
  const edit = (remove: boolean) => (text: string) => {
    const plugins = arrayOf(valueAt(text, ["plugin"]));
    const index = plugins.findIndex((item) =>
      arrayOf(objectOf(arrayOf(item)[1]).hook)
        .join(" ")
        .includes("hook --host opencode"),
    );
    if (remove) return withoutValue(index < 0 ? text : withoutValue(text, ["plugin", index]), ["mcp", "haima"]);
    const old = objectOf(valueAt(text, ["mcp", "haima"]));
    const { command, args, env } = serverEntry(target, { args: old.command, env: old.environment });
    const server = { type: "local", enabled: true, ...old, command: [command, ...arrayOf(args)], environment: env };
    return withValue(
      withValue(text, ["mcp", "haima"], server),
      ["plugin", index < 0 ? plugins.length : index],
      [plugin, { hook: hookCommand(target) }],
    );
  };
  // Both files are read, so the entry goes in one and is kept out of the other.
  const [json, jsonc] = [join(folder, "opencode.json"), join(folder, "opencode.jsonc")];
  const chosen = existsSync(jsonc) ? jsonc : json;
  return [json, jsonc].map((path) => editFile(path, "{}\n", edit(target.remove || path !== chosen)));
}

/** The patch file in DSH's home applies to every profile, and profiles find packages in the folders above them. */
function dsh(target: Target): Change[] {
  if (target.directory)
    throw new HaimaError("INVALID_INPUT", "DSH has no settings for one project.", "Use `--scope user`.");
  const folder = historyRoot("dsh", target.variables);
  const insert = [
    {
      id: "haima",
      name: "haima-dsh",
      config: {
        hook: hookCommand(target),
        panel: [...target.command, "panel"],
        env: target.home ? { HAIMA_HOME: target.home } : {},
      },
    },
    {
      id: "haima-mcp",
      name: "@deepseek-ai/dsh-mcp-client",
      config: { serverName: "haima", transport: "stdio", ...serverEntry(target, {}) },
    },
  ];
  const block = `# haima: begin (written by haima setup)\n${stringify([{ insert }], { lineWidth: 0 })}# haima: end\n`;
  const rows = (text: string): unknown => parse(text, { logLevel: "error" }) ?? [];
  const edit = (text: string): string => {
    if (!Array.isArray(rows(text))) throw new Error("it is not a YAML list");
    if (target.remove) {
      const rest = text.replace(DSH_BLOCK, "");
      return rest !== text && isDeepStrictEqual(rows(rest), []) ? `${rest}[]\n` : rest;
    }
    const edited = DSH_BLOCK.test(text)
      ? text.replace(DSH_BLOCK, () => block)
      : text.replace(/^\[\s*\][ \t]*\r?\n?/m, "").replace(/(?<=[^\n])$/, "\n") + block;
    rows(edited);
    return edited;
  };
  return [
    editFile(join(folder, "cordis.patch.yml"), "[]\n", edit),
    editLink(join(folder, "node_modules", "haima-dsh"), target.remove ? undefined : packagePath("plugins", "dsh")),
  ];
}

function serverOnly(...path: string[]): (target: Target) => Change[] {
  return (target) => [mcpServers(join(target.directory ?? userHome(target.variables), ...path), target)];
}

const PLANS: Record<Host, (target: Target) => Change[]> = {
  "claude-code": claudeCode,
  opencode,
  codex,
  dsh,
  cursor: serverOnly(".cursor", "mcp.json"),
  gemini: serverOnly(".gemini", "settings.json"),
};

/** What must change for a host's configuration to be as wanted. Nothing, when it already is. */
export function planChanges(target: Target): Change[] {
  return PLANS[target.host](target).filter((change) => change.before !== change.after);
}
