import { basename } from "node:path";
import { parseArgs } from "node:util";
import { ADAPTERS, type Host, hostVariables, isHost } from "../../outside/hosts/names.ts";
import { arrayOf, type JsonObject, objectOf, stringOf, tryJson } from "../../outside/sources/json.ts";
import type { Environment } from "../../store/settings/settings.ts";
import type { SpoolEntry } from "../../workflows/capture/spool.ts";

const INPUT_TIMEOUT = 3000;

export interface HookFlags {
  host?: string;
  agent?: string;
  home?: string;
  /** Acts only once stdin closes, however long that takes. */
  wait?: boolean;
  /** Imports what the spool holds. Hooks start this in the background. */
  drain?: boolean;
  /** For a host whose events do not name themselves. */
  name?: string;
}

export interface HookEvent {
  /** As Claude Code names it. */
  name: string;
  /** As the host does. */
  ownName: string;
  directory?: string;
  prompt?: string;
  /** Wake-up is due: a conversation or one of its sub-agents begins. */
  isStart: boolean;
  /** The same for every hook that is told of this one event. */
  key: string;
  entry: SpoolEntry;
}

/** Lenient, because a usage error's exit code would block the user's prompt. */
export function parseFlags(args: string[]): HookFlags {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    args,
    strict: false,
    options: { host: text, harness: text, agent: text, home: text, event: text },
  });
  return {
    host: stringOf(values.host ?? values.harness) ?? positionals.find(isHost),
    agent: stringOf(values.agent),
    home: stringOf(values.home),
    name: stringOf(values.event),
    wait: values.wait === true,
    drain: values.drain === true,
  };
}

function readInput(wait: boolean): Promise<string> {
  return new Promise((resolve) => {
    let text = "";
    const finish = (): void => {
      clearTimeout(timer);
      process.stdin.destroy();
      resolve(text);
    };
    const timer = wait ? undefined : setTimeout(finish, INPUT_TIMEOUT);
    // Always UTF-8, whatever the console's code page, and a character may straddle two reads.
    process.stdin.setEncoding("utf8").on("end", finish).on("error", finish);
    process.stdin.on("data", (piece) => {
      text += piece;
      if (!wait && /\}\s*$/.test(text.slice(-10)) && tryJson(text)) finish();
    });
  });
}

function hostOf(input: JsonObject, named: string | undefined): Host {
  if (isHost(named)) return named;
  const isRollout = basename(stringOf(input.transcript_path) ?? "").startsWith("rollout-");
  return input.transcript_path === null || isRollout ? "codex" : "claude-code";
}

export async function readEvent(flags: HookFlags, environment: Environment): Promise<HookEvent | undefined> {
  const given = {
    hook_event_name: flags.name,
    ...objectOf(tryJson(await readInput(flags.wait === true))),
  };
  const host = hostOf(given, flags.host);
  const input: JsonObject = ADAPTERS[host].event?.(given) ?? given;
  const name = stringOf(input.hook_event_name);
  if (!name) return undefined;
  const transcript = stringOf(input.transcript_path);
  const agent = flags.agent ?? (environment.HAIMA_AGENT || host);
  const conversation = stringOf(input.session_id);
  // Cursor, which can run Claude Code's hooks, names its folders in a field of its own.
  const folders = [input.cwd, ...arrayOf(input.workspace_roots)].flatMap((folder) => stringOf(folder) ?? []);
  return {
    name,
    ownName: stringOf(given.hook_event_name) ?? name,
    isStart: name === "SessionStart" || name === "SubagentStart",
    key: JSON.stringify([name, conversation, input.source, input.agent_id, input.prompt]),
    directory: folders[0],
    prompt: stringOf(input.prompt),
    entry: { host, agent, conversation, transcript, folders, variables: hostVariables(environment) },
  };
}
