import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import type { Adapter } from "../adapter.ts";
import { filesUnder } from "../files.ts";

export const opencode: Adapter = {
  variables: ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "OPENCODE_DB"],
  // The same on macOS and Windows.
  root: (environment) => join(environment.XDG_DATA_HOME || join(userHome(environment), ".local", "share"), "opencode"),
  history: (root, { OPENCODE_DB }) =>
    OPENCODE_DB ? [resolve(root, OPENCODE_DB)].filter(existsSync) : filesUnder(root, /^opencode(?:-.+)?\.db$/, 0),
  part: async (conversations, since) => (await import("./transcript.ts")).opencodeCursor(conversations, since),
  readers: async () => [(await import("./transcript.ts")).opencode],
  changes: async (target) => (await import("./setup.ts")).opencodeChanges(target),
  hasPlugin: true,
};
