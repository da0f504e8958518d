import { join } from "node:path";
import type { Change } from "../setup/change.ts";
import { mcpServers, type Target } from "../setup/entries.ts";
import { CONVERSATION_EVENTS, type Listening, withHooks } from "../setup/hooks.ts";
import { settingsFile } from "../setup/permissions.ts";
import { claudeServersFile } from "./servers.ts";

const matcher = "Bash|PowerShell";
const CALL = ["agent_id", "tool_input.command"];
const RESPONSE = ["stdout", "stderr", "interrupted"].map((name) => `tool_response.${name}`);
const EVENTS: Listening[] = [
  ...CONVERSATION_EVENTS,
  { event: "PostToolUse", matcher, fields: [...CALL, ...RESPONSE] },
  { event: "PostToolUseFailure", matcher, fields: [...CALL, "error", "is_interrupt"] },
];

export function claudeCodeChanges(target: Target): Change[] {
  const { directory, variables } = target;
  const folder = directory ? join(directory, ".claude") : target.root;
  return [
    mcpServers(claudeServersFile(variables, directory), target, { alwaysLoad: true }),
    settingsFile(join(folder, "settings.json"), target, (text) => withHooks(text, target, EVENTS)),
  ];
}
