import { join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";

export const codex: Adapter = {
  variables: ["CODEX_HOME"],
  root: (environment) => environment.CODEX_HOME || join(userHome(environment), ".codex"),
  history: (root) =>
    ["sessions", "archived_sessions"].flatMap((name) =>
      filesUnder(join(root, name), /^rollout-.*\.jsonl(?:\.zst)?$/, 3),
    ),
  readers: async () => [(await import("./transcript.ts")).codex],
  changes: async (target) => (await import("./setup.ts")).codexChanges(target),
  note: "Codex runs a hook only once you trust it: open /hooks there.",
};
