import { join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import { stringOf } from "../../sources/json.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";
import { exitCodeOf } from "./exit-code.ts";

export const codex: Adapter = {
  variables: ["CODEX_HOME"],
  root: (environment) => environment.CODEX_HOME || join(userHome(environment), ".codex"),
  history: (root) =>
    ["sessions", "archived_sessions"].flatMap((name) =>
      filesUnder(join(root, name), /^rollout-.*\.jsonl(?:\.zst)?$/, 3),
    ),
  readers: async () => [(await import("./transcript.ts")).codex],
  changes: async (target) => (await import("./setup.ts")).codexChanges(target),
  // Some earlier versions accept such a hook, and never make its call.
  callsServer: { program: "codex", since: "0.177.0" },
  event(input) {
    if (input.hook_event_name !== "PostToolUse") return input;
    const exit = exitCodeOf(
      String(input.transcript_path),
      String(input.tool_use_id),
      stringOf(input.tool_response) ?? "",
    );
    return { ...input, exit_code: exit, has_no_status: exit === undefined };
  },
  note: "Codex runs a hook only once you trust it: open /hooks there.",
};
