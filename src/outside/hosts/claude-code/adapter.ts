import { dirname, join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";
import { movedNotes, notesProject } from "./paths.ts";

export const claudeCode: Adapter = {
  variables: ["CLAUDE_CONFIG_DIR"],
  root: (environment) => environment.CLAUDE_CONFIG_DIR || join(userHome(environment), ".claude"),
  history: (root, environment) => [
    ...filesUnder(join(root, "projects"), /\.(?:jsonl|md)$/, 3).filter(
      (path) => path.endsWith(".jsonl") || notesProject(path),
    ),
    ...movedNotes(root, environment),
  ],
  beside: (transcript, root, environment) => [
    ...filesUnder(join(dirname(transcript), "memory"), /\.md$/, 1).filter(notesProject),
    ...movedNotes(root, environment),
  ],
  readers: async () => [(await import("./transcript.ts")).claudeCode, (await import("./notes.ts")).claudeNotes],
  changes: async (target) => (await import("./setup.ts")).claudeCodeChanges(target),
  callsServer: { program: "claude", since: "2.1.118" },
  event: (input) => (input.hook_event_name === "PostToolUse" ? { ...input, exit_code: 0 } : input),
  note: "Claude Code may now read memory without asking. It still asks before it writes.",
};
