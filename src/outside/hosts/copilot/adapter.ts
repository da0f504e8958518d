import { join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import { objectOf, tryJson } from "../../sources/json.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";

const EVENTS: Record<string, string> = {
  sessionStart: "SessionStart",
  subagentStart: "SubagentStart",
  // Version 1.0.102 passes on this hook's text, although its manual says that it does not.
  userPromptSubmitted: "UserPromptSubmit",
  postToolUse: "PostToolUse",
  agentStop: "Stop",
  preCompact: "PreCompact",
  sessionEnd: "SessionEnd",
};

export const copilot: Adapter = {
  variables: ["COPILOT_HOME"],
  root: (environment) => environment.COPILOT_HOME || join(userHome(environment), ".copilot"),
  history: (root) => filesUnder(join(root, "session-state"), /^events\.jsonl$/, 1),
  readers: async () => [(await import("./transcript.ts")).copilot],
  changes: async (target) => (await import("./setup.ts")).copilotChanges(target, Object.keys(EVENTS)),
  note: "Copilot CLI asks before each of haima's tools, until you allow it there for good.",
  event: (input) => ({
    session_id: input.sessionId,
    transcript_path: input.transcriptPath,
    tool_input: typeof input.toolArgs === "string" ? tryJson(input.toolArgs) : input.toolArgs,
    tool_response: objectOf(input.toolResult).textResultForLlm,
    ...input,
    hook_event_name: EVENTS[String(input.hook_event_name)] ?? input.hook_event_name,
  }),
  reply: (_name, { context, notice }) =>
    context && [notice && { type: "progress", message: notice }, { additionalContext: context }],
};
