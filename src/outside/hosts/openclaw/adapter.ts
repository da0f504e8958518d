import { join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";

export const openclaw: Adapter = {
  variables: ["OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH"],
  root: (environment) =>
    environment.OPENCLAW_STATE_DIR || join(environment.OPENCLAW_HOME || userHome(environment), ".openclaw"),
  history: (root) =>
    filesUnder(join(root, "agents"), /^(?:openclaw-agent\.sqlite|[^.]+\.jsonl)$/, 2).filter(
      (path) => path.endsWith(".sqlite") || /[\\/]sessions[\\/][^\\/]+$/.test(path),
    ),
  part: async (conversations, since) => JSON.stringify({ conversations, since: since ?? Number.MAX_SAFE_INTEGER }),
  readers: async () => [(await import("./transcript.ts")).openclaw, (await import("./database.ts")).openclawDatabase],
  changes: async (target) => (await import("./setup.ts")).openclawChanges(target),
  note: "OpenClaw is told nothing unasked in a chat until you list it in plugins.entries.haima.config.chats.",
  hasPlugin: true,
};
