import { basename, dirname, join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import { objectOf } from "../../sources/json.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";

export const qwen: Adapter = {
  variables: ["QWEN_HOME", "QWEN_RUNTIME_DIR"],
  root: (environment) => environment.QWEN_HOME || join(userHome(environment), ".qwen"),
  history: (root, { QWEN_RUNTIME_DIR }) =>
    filesUnder(join(QWEN_RUNTIME_DIR || root, "projects"), /\.jsonl$/, 2).filter(
      (path) => basename(dirname(path)) === "chats",
    ),
  readers: async () => [(await import("./transcript.ts")).qwen],
  changes: async (target) => (await import("./setup.ts")).qwenChanges(target),
  note: "Qwen Code may now read memory without asking. It still asks before it writes.",
  // The prompt's event comes again after each tool's result, with no prompt.
  event: (input) =>
    input.hook_event_name === "UserPromptSubmit" && !input.prompt
      ? {}
      : {
          ...input,
          prompt: input.submitted_prompt ?? input.prompt,
          tool_response: objectOf(input.tool_response).llmContent,
        },
};
