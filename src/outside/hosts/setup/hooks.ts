import { arrayOf, type JsonObject, objectOf, stringOf } from "../../sources/json.ts";
import { hookCommand, type Target } from "./entries.ts";
import { valueAt, withoutValue, withValue } from "./jsonc.ts";
import { shellLine } from "./launch.ts";

/** How a host differs from Claude Code in the way that it lists hooks. */
export interface HookStyle {
  events?: string[];
  /** In the host's own unit. */
  timeout?: number;
  mayBePowerShell?: boolean;
}

const EVENTS = ["SessionStart", "SubagentStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"];

function isOurs(hook: unknown, { host }: Target): boolean {
  const ours = new RegExp(String.raw`\bhaima(?:\.cmd)?['"]? hook\b| hook --host ${host} --agent `);
  return ours.test(stringOf(objectOf(hook).command) ?? "");
}

function withHook(text: string, event: string, target: Target, style: HookStyle): string {
  const groups = arrayOf(valueAt(text, ["hooks", event])).map((group) => arrayOf(objectOf(group).hooks));
  const group = groups.findIndex((hooks) => hooks.some((hook) => isOurs(hook, target)));
  const at = ["hooks", event, group, "hooks", groups[group]?.findIndex((hook) => isOurs(hook, target)) ?? 0];
  if (target.remove)
    return group < 0
      ? text
      : withHook(withoutValue(text, groups[group]?.length === 1 ? at.slice(0, 3) : at), event, target, style);
  const command = shellLine(hookCommand(target), target.platform, style.mayBePowerShell);
  if (group >= 0) return withValue(text, [...at, "command"], command);
  // Codex allows SessionEnd three seconds at most.
  const timeout = style.timeout ?? (event === "SessionEnd" ? 3 : 10);
  return withValue(text, ["hooks", event, groups.length], { hooks: [{ type: "command", command, timeout }] });
}

/** For hosts that list hooks in groups, as Claude Code does. */
export function withHooks(text: string, target: Target, style: HookStyle = {}): string {
  return (style.events ?? EVENTS).reduce((edited, event) => withHook(edited, event, target, style), text);
}

/** For hosts that list an event's hooks directly. */
export function withPlainHook(text: string, event: string, target: Target, hook: JsonObject): string {
  const hooks = arrayOf(valueAt(text, ["hooks", event]));
  const index = hooks.findIndex((other) => isOurs(other, target));
  if (target.remove) return index < 0 ? text : withoutValue(text, ["hooks", event, index]);
  return index < 0
    ? withValue(text, ["hooks", event, hooks.length], hook)
    : withValue(text, ["hooks", event, index, "command"], hook.command);
}
