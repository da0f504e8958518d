import { join } from "node:path";
import type { Change } from "../setup/change.ts";
import { type Target, withServer } from "../setup/entries.ts";
import { CONVERSATION_EVENTS, withHooks } from "../setup/hooks.ts";
import { settingsFile } from "../setup/permissions.ts";

const EVENTS = [
  ...CONVERSATION_EVENTS,
  ...["PostToolUse", "PostToolUseFailure"].map((event) => ({ event, matcher: "^run_shell_command$" })),
];
// Older versions read every timeout as milliseconds, and newer ones read any of 1000 or more so.
const STYLE = { inMilliseconds: true, mayBePowerShell: true, obeysErrors: true };

export function qwenChanges(target: Target): Change[] {
  const folder = target.directory ? join(target.directory, ".qwen") : target.root;
  return [
    settingsFile(join(folder, "settings.json"), target, (text) =>
      withHooks(withServer(text, target, { alwaysLoadTools: true }), target, EVENTS, STYLE),
    ),
  ];
}
