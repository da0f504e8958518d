import { join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";

const EVENTS: Record<string, string> = {
  sessionStart: "SessionStart",
  beforeSubmitPrompt: "UserPromptSubmit",
  stop: "Stop",
  preCompact: "PreCompact",
  sessionEnd: "SessionEnd",
};

export const cursor: Adapter = {
  variables: [],
  root: (environment) => join(userHome(environment), ".cursor"),
  history: (root) =>
    filesUnder(join(root, "projects"), /\.jsonl$/, 3).filter((path) => /[\\/]agent-transcripts[\\/]/.test(path)),
  readers: async () => [(await import("./transcript.ts")).cursor],
  changes: async (target) => (await import("./setup.ts")).cursorChanges(target, Object.keys(EVENTS)),
  event: (input) => ({
    ...input,
    hook_event_name: EVENTS[String(input.hook_event_name)] ?? input.hook_event_name,
    session_id: input.conversation_id ?? input.session_id,
    // Nothing can be added to a prompt here, so there is nothing to recall for.
    prompt: undefined,
  }),
  reply: (name, { context }) =>
    name === "beforeSubmitPrompt" ? { continue: true } : context && { additional_context: context },
};
