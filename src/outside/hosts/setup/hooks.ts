import { arrayOf, type JsonObject, objectOf, stringOf } from "../../sources/json.ts";
import { HOOK_TOOL } from "../adapter.ts";
import { hookCommand, type Target, timeoutOf } from "./entries.ts";
import { valueAt, withoutValue, withValue } from "./jsonc.ts";
import { shellLine } from "./launch.ts";

/** One event that haima listens to. */
export interface Listening {
  event: string;
  /** The tools for which it is wanted. */
  matcher?: string;
  /** The event's fields that the running MCP server needs, where the host can call that. A dot reaches inside one. */
  fields?: string[];
}

/** How a host differs from Claude Code in the way that it lists hooks. */
export interface HookStyle {
  inMilliseconds?: boolean;
  mayBePowerShell?: boolean;
  /** It takes a shell's complaint about a missing program for an order to refuse the prompt or the tool's result. */
  obeysErrors?: boolean;
}

/** The events of hosts that follow Claude Code, but for those of tools. */
export const CONVERSATION_EVENTS: Listening[] = [
  // The MCP server is not connected yet at a start, nor any longer at the end.
  { event: "SessionStart" },
  { event: "SubagentStart" },
  { event: "UserPromptSubmit", fields: ["prompt"] },
  { event: "Stop", fields: [] },
  { event: "PreCompact" },
  { event: "SessionEnd" },
];

function isOurs(hook: unknown, { host }: Target): boolean {
  const { command, server, tool } = objectOf(hook);
  const ours = new RegExp(String.raw`\bhaima(?:\.cmd)?['"]? hook\b| hook --host ${host} --agent `);
  return ours.test(stringOf(command) ?? "") || (server === "haima" && tool === HOOK_TOOL);
}

/** The host fills in each `${field}`, so the tool gets an event of the same shape as a command does. */
function inputOf({ event, fields = [] }: Listening, { host }: Target): JsonObject {
  const input: JsonObject = { host, hook_event_name: event };
  for (const path of ["session_id", "transcript_path", "cwd", ...fields]) {
    const [name = "", inner] = path.split(".");
    input[name] = inner ? { ...objectOf(input[name]), [inner]: `\${${path}}` } : `\${${path}}`;
  }
  return input;
}

function hookFor(listening: Listening, target: Target, style: HookStyle): JsonObject {
  if (target.callsServer && listening.fields)
    return {
      type: "mcp_tool",
      server: "haima",
      tool: HOOK_TOOL,
      input: inputOf(listening, target),
      timeout: target.timeout,
    };
  const timeout = timeoutOf(listening.event, target) * (style.inMilliseconds ? 1000 : 1);
  const line = shellLine(hookCommand(target), target.platform, style.mayBePowerShell);
  // With `exec`, the host's timeout ends haima itself, and not only the shell around it.
  const command = style.obeysErrors && target.platform !== "win32" ? `exec ${line} 2>/dev/null` : line;
  return { type: "command", command, timeout };
}

function withHook(text: string, listening: Listening, target: Target, style: HookStyle): string {
  const { event, matcher } = listening;
  const groups = arrayOf(valueAt(text, ["hooks", event])).map((group) => arrayOf(objectOf(group).hooks));
  const group = groups.findIndex((hooks) => hooks.some((hook) => isOurs(hook, target)));
  const at = ["hooks", event, group, "hooks", groups[group]?.findIndex((hook) => isOurs(hook, target)) ?? 0];
  if (target.remove)
    return group < 0
      ? text
      : withHook(withoutValue(text, groups[group]?.length === 1 ? at.slice(0, 3) : at), listening, target, style);
  const hook = hookFor(listening, target, style);
  if (group < 0) return withValue(text, ["hooks", event, groups.length], { matcher, hooks: [hook] });
  const old = objectOf(valueAt(text, at));
  // What the user added stays, unless it belonged to a hook of the other type.
  return withValue(text, at, { ...(old.type === hook.type && old), ...hook });
}

/** For hosts that list hooks in groups, as Claude Code does. */
export function withHooks(text: string, target: Target, events: Listening[], style: HookStyle = {}): string {
  return events.reduce((edited, listening) => withHook(edited, listening, target, style), text);
}

/** For hosts that list an event's hooks directly. */
export function withPlainHook(text: string, event: string, target: Target, hook: JsonObject): string {
  const hooks = arrayOf(valueAt(text, ["hooks", event]));
  const index = hooks.findIndex((other) => isOurs(other, target));
  if (target.remove) return index < 0 ? text : withoutValue(text, ["hooks", event, index]);
  return withValue(text, ["hooks", event, index < 0 ? hooks.length : index], { ...objectOf(hooks[index]), ...hook });
}
