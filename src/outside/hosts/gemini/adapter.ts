import { dirname, join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import { objectOf, stringOf } from "../../sources/json.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";

const EVENTS: Record<string, string> = {
  BeforeAgent: "UserPromptSubmit",
  AfterAgent: "Stop",
  AfterTool: "PostToolUse",
};

export const gemini: Adapter = {
  variables: ["GEMINI_CLI_HOME"],
  root: (environment) => join(environment.GEMINI_CLI_HOME || userHome(environment), ".gemini"),
  // Under macOS's sandbox it may write only to the cache.
  history: (root) =>
    [root, join(dirname(root), ".cache", ".gemini")].flatMap((folder) =>
      filesUnder(join(folder, "tmp"), /^session-.*\.jsonl?$/, 2),
    ),
  readers: async () => Object.values(await import("./transcript.ts")),
  changes: async (target) => (await import("./setup.ts")).geminiChanges(target),
  note: "Gemini CLI may now read memory without asking. It still asks before it writes.",
  event: (input) => ({
    ...input,
    hook_event_name: EVENTS[String(input.hook_event_name)] ?? input.hook_event_name,
    tool_response: objectOf(input.tool_response).llmContent,
    // Headless, the first prompt comes with the wake-up in front of it.
    prompt: stringOf(input.prompt)?.replace(/^<hook_context>[\s\S]*?<\/hook_context>\s*/, ""),
  }),
};
