import { join } from "node:path";
import type { Change } from "../setup/change.ts";
import { editFile } from "../setup/change.ts";
import type { Target } from "../setup/entries.ts";
import { serverEntry } from "../setup/entries.ts";
import { CONVERSATION_EVENTS, type Listening, withHooks } from "../setup/hooks.ts";
import { codexServer, withCodexServer } from "./toml.ts";

// A field that an event lacks would fail its hook, so only those that are always there are named.
const EVENTS: Listening[] = [
  ...CONVERSATION_EVENTS,
  { event: "PostToolUse", matcher: "^Bash$", fields: ["tool_use_id", "tool_input.command", "tool_response"] },
];

export function codexChanges(target: Target): Change[] {
  const folder = target.directory ? join(target.directory, ".codex") : target.root;
  const edit = (text: string): string =>
    withCodexServer(text, target.remove ? undefined : serverEntry(target, codexServer(text)));
  return [
    editFile(join(folder, "config.toml"), "", edit),
    editFile(join(folder, "hooks.json"), "{}\n", (text) => withHooks(text, target, EVENTS, { mayBePowerShell: true })),
  ];
}
