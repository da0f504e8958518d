import { join } from "node:path";
import { type Change, editFile } from "../setup/change.ts";
import { hookCommand, mcpServers, type Target, timeoutOf } from "../setup/entries.ts";
import { shellLine } from "../setup/launch.ts";

/** Each file of hooks is read, so ours have one to themselves. Its events come without a name, so the line gives it. */
export function copilotChanges(target: Target, events: string[]): Change[] {
  const { directory, root, platform, remove } = target;
  const hookFor = (event: string): unknown => {
    const line = shellLine([...hookCommand(target), "--event", event], platform, true);
    const matcher = event === "postToolUse" ? "bash|powershell" : undefined;
    return { type: "command", matcher, bash: line, powershell: line, timeoutSec: timeoutOf(event, target) };
  };
  const hooks = Object.fromEntries(events.map((event) => [event, [hookFor(event)]]));
  const folder = directory ? join(directory, ".github") : root;
  return [
    mcpServers(join(folder, directory ? "mcp.json" : "mcp-config.json"), target, { type: "local", tools: ["*"] }),
    editFile(join(folder, "hooks", "haima.json"), "", () =>
      remove ? "" : `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`,
    ),
  ];
}
