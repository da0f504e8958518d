import { join } from "node:path";
import type { JsonObject } from "../../sources/json.ts";
import { type Change, editFile } from "../setup/change.ts";
import { hookCommand, mcpServers, type Target, timeoutOf } from "../setup/entries.ts";
import { withPlainHook } from "../setup/hooks.ts";
import { shellLine } from "../setup/launch.ts";

export function cursorChanges(target: Target, events: string[]): Change[] {
  const folder = target.directory ? join(target.directory, ".cursor") : target.root;
  const hookFor = (event: string): JsonObject => ({
    command: shellLine(hookCommand(target), target.platform, true),
    timeout: timeoutOf(event, target),
    ...(event.startsWith("postToolUse") && { matcher: "Shell" }),
  });
  return [
    mcpServers(join(folder, "mcp.json"), target),
    editFile(join(folder, "hooks.json"), '{\n  "version": 1\n}\n', (text) =>
      events.reduce((edited, event) => withPlainHook(edited, event, target, hookFor(event)), text),
    ),
  ];
}
