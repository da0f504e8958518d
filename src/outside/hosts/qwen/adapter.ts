import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import type { Environment } from "../../../store/settings/settings.ts";
import { objectOf, stringOf, tryJson } from "../../sources/json.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";

/** The setting `advanced.runtimeOutputDir`. The file may hold comments, and a relative folder is another in each project. */
function movedTo(root: string, environment: Environment): string | undefined {
  const settings = join(root, "settings.json");
  const value =
    existsSync(settings) &&
    /^(?!\s*\/\/).*?"runtimeOutputDir"\s*:\s*("(?:[^"\\]|\\.)*")/m.exec(readFileSync(settings, "utf8"))?.[1];
  const folder = stringOf(value && tryJson(value))?.replace(/^~/, () => userHome(environment));
  return folder && isAbsolute(folder) ? folder : undefined;
}

export const qwen: Adapter = {
  variables: ["QWEN_HOME", "QWEN_RUNTIME_DIR"],
  root: (environment) => environment.QWEN_HOME || join(userHome(environment), ".qwen"),
  history: (root, environment) =>
    filesUnder(
      join(environment.QWEN_RUNTIME_DIR || movedTo(root, environment) || root, "projects"),
      /\.jsonl$/,
      3,
    ).filter((path) => /[\\/]chats[\\/](?:archive[\\/])?[^\\/]+$/.test(path)),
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
