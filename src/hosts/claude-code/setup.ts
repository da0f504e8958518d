import { join } from "node:path";
import { arrayOf } from "../../sources/json.ts";
import { historyRoot } from "../paths.ts";
import type { Change } from "../setup/change.ts";
import { editFile } from "../setup/change.ts";
import type { Target } from "../setup/entries.ts";
import { mcpServers, withHooks } from "../setup/entries.ts";
import { valueAt, withoutValue, withValue } from "../setup/jsonc.ts";
import { claudeServersFile } from "./servers.ts";

/** Claude Code asks before any tool that is not listed, whatever its annotations say. Writing still asks. */
function withReadingAllowed(text: string, { remove, readingTools }: Target): string {
  const at = ["permissions", "allow"];
  const rules = readingTools.map((name) => `mcp__haima__${name}`);
  return rules.reduce((edited, rule) => {
    const allowed = arrayOf(valueAt(edited, at));
    if (!allowed.includes(rule)) return remove ? edited : withValue(edited, [...at, allowed.length], rule);
    return remove ? withoutValue(edited, [...at, allowed.indexOf(rule)]) : edited;
  }, text);
}

export function claudeCodeChanges(target: Target): Change[] {
  const { directory, variables } = target;
  const folder = directory ? join(directory, ".claude") : historyRoot("claude-code", variables);
  return [
    mcpServers(claudeServersFile(variables, directory), target, { alwaysLoad: true }),
    editFile(join(folder, "settings.json"), "{}\n", (text) => withReadingAllowed(withHooks(text, target), target)),
  ];
}
