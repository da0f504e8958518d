import { join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import { type JsonObject, objectOf, stringOf, tryJson } from "../../sources/json.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";

const EVENTS: Record<string, string> = {
  sessionStart: "SessionStart",
  beforeSubmitPrompt: "UserPromptSubmit",
  postToolUse: "PostToolUse",
  postToolUseFailure: "PostToolUseFailure",
  stop: "Stop",
  preCompact: "PreCompact",
  sessionEnd: "SessionEnd",
};

/** A call that was denied or ran out of time is no failure of its command. */
function runOf({ tool_output, error_message, failure_type = "error", is_interrupt }: JsonObject): JsonObject {
  const { exitCode, output, stdout = output, stderr } = objectOf(tryJson(stringOf(tool_output) ?? ""));
  return {
    tool_response: { stdout, stderr },
    exit_code: exitCode,
    error: error_message,
    is_interrupt: is_interrupt === true || failure_type !== "error",
  };
}

export const cursor: Adapter = {
  variables: [],
  root: (environment) => join(userHome(environment), ".cursor"),
  history: (root) =>
    filesUnder(join(root, "projects"), /\.jsonl$/, 3).filter((path) => /[\\/]agent-transcripts[\\/]/.test(path)),
  readers: async () => [(await import("./transcript.ts")).cursor],
  changes: async (target) => (await import("./setup.ts")).cursorChanges(target, Object.keys(EVENTS)),
  event: (input) => ({
    ...input,
    ...runOf(input),
    hook_event_name: EVENTS[String(input.hook_event_name)] ?? input.hook_event_name,
    session_id: input.conversation_id ?? input.session_id,
    // Nothing can be added to a prompt here, so there is nothing to recall for.
    prompt: undefined,
  }),
  reply: (name, { context }) =>
    name === "beforeSubmitPrompt" ? { continue: true } : context && { additional_context: context },
};
