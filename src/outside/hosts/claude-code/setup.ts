import { join } from "node:path";
import type { Change } from "../setup/change.ts";
import { editFile } from "../setup/change.ts";
import type { Target } from "../setup/entries.ts";
import { mcpServers, withReadingAllowed } from "../setup/entries.ts";
import { withHooks } from "../setup/hooks.ts";
import { claudeServersFile } from "./servers.ts";

export function claudeCodeChanges(target: Target): Change[] {
  const { directory, variables } = target;
  const folder = directory ? join(directory, ".claude") : target.root;
  return [
    mcpServers(claudeServersFile(variables, directory), target, { alwaysLoad: true }),
    editFile(join(folder, "settings.json"), "{}\n", (text) => withReadingAllowed(withHooks(text, target), target)),
  ];
}
