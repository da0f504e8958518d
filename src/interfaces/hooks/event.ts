import { basename } from "node:path";
import { ADAPTERS, type Host, hostVariables, isHost } from "../../outside/hosts/names.ts";
import { OWN_PROMPT_MARK } from "../../outside/providers/own-prompt.ts";
import { judgeRun } from "../../outside/sources/command-outcome.ts";
import { arrayOf, type JsonObject, numberOf, objectOf, stringOf } from "../../outside/sources/json.ts";
import type { Environment } from "../../store/settings/settings.ts";
import type { SpoolEntry } from "../../workflows/capture/spool.ts";
import type { HookFlags } from "./input.ts";

/** What an event gives haima to answer. */
export type Occasion = { start: true; compacted?: true } | { prompt: string } | { command: string; error: string };

export interface HookEvent {
  /** As Claude Code names it. */
  name: string;
  /** As the host does. */
  ownName: string;
  occasion?: Occasion;
  subagent?: string;
  entry: SpoolEntry;
}

function hostOf(input: JsonObject, named: string | undefined): Host {
  if (isHost(named)) return named;
  const isRollout = basename(stringOf(input.transcript_path) ?? "").startsWith("rollout-");
  return input.transcript_path === null || isRollout ? "codex" : "claude-code";
}

/** Cursor on Windows writes a path as the end of its URL: `/c:/Users`. */
function pathOf(value: unknown): string | undefined {
  return stringOf(value)?.replace(/^\/([a-z])(?::|%3A)(?=\/|$)/i, "$1:");
}

/** A call that the host takes for a success counts too, since a pipe can hide a failure. */
function failureOf(input: JsonObject): Occasion | undefined {
  const command = stringOf(objectOf(input.tool_input).command);
  const { stdout, stderr, interrupted } = objectOf(input.tool_response);
  // Through an MCP tool, Claude Code sends every value as a string.
  if (!command || String(input.is_interrupt ?? interrupted) === "true") return undefined;
  const failed = input.hook_event_name === "PostToolUseFailure";
  const output = [input.error, input.tool_response, stdout, stderr].flatMap((part) => stringOf(part) ?? []).join("\n");
  const status = { failed, exit: numberOf(input.exit_code), hasNoStatus: input.has_no_status === true };
  const { outcome, error = "" } = judgeRun({ command, output, ...status });
  return outcome === "failed" ? { command, error } : undefined;
}

function occasionOf(name: string, input: JsonObject): Occasion | undefined {
  if (name === "SessionStart" || name === "SubagentStart")
    return { start: true, ...(input.source === "compact" && { compacted: true }) };
  if (name.startsWith("PostToolUse")) return failureOf(input);
  const prompt = name === "UserPromptSubmit" && input.source !== "system" ? stringOf(input.prompt) : undefined;
  return prompt && !prompt.startsWith(OWN_PROMPT_MARK) ? { prompt } : undefined;
}

export function eventOf(sent: JsonObject, flags: HookFlags, environment: Environment): HookEvent | undefined {
  const given = { hook_event_name: flags.name, ...sent };
  const host = hostOf(given, flags.host);
  const input: JsonObject = ADAPTERS[host].event?.(given) ?? given;
  const name = stringOf(input.hook_event_name);
  // haima's own call to a model may run a host, whose conversation is not the user's.
  if (!name || environment.HAIMA_INTERNAL) return undefined;
  return {
    name,
    ownName: stringOf(given.hook_event_name) ?? name,
    occasion: occasionOf(name, input),
    subagent: stringOf(input.agent_id),
    entry: {
      host,
      agent: flags.agent ?? (environment.HAIMA_AGENT || host),
      conversation: stringOf(input.session_id),
      transcript: pathOf(input.transcript_path),
      // Cursor, which can run Claude Code's hooks, names its folders in a field of its own.
      folders: [input.cwd, ...arrayOf(input.workspace_roots)].flatMap((folder) => pathOf(folder) ?? []),
      variables: hostVariables(environment),
    },
  };
}
