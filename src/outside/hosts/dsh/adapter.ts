import { join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";

export const dsh: Adapter = {
  variables: ["DSH_HOME"],
  root: (environment) => environment.DSH_HOME || join(userHome(environment), ".dsh"),
  history: (root) => filesUnder(join(root, "sessions"), /^session(?:\.v\d+)?\.jsonl(?:\.zstd)?$/, 2),
  readers: async () => [(await import("./transcript.ts")).dsh],
  changes: async (target) => (await import("./setup.ts")).dshChanges(target),
  hasPlugin: true,
};
