import { join } from "node:path";
import { historyRoot } from "../paths.ts";
import type { Change } from "../setup/change.ts";
import { editFile } from "../setup/change.ts";
import type { Target } from "../setup/entries.ts";
import { serverEntry, withHooks } from "../setup/entries.ts";
import { codexServer, withCodexServer } from "./toml.ts";

export function codexChanges(target: Target): Change[] {
  const folder = target.directory ? join(target.directory, ".codex") : historyRoot("codex", target.variables);
  const edit = (text: string): string =>
    withCodexServer(text, target.remove ? undefined : serverEntry(target, codexServer(text)));
  return [
    editFile(join(folder, "config.toml"), "", edit),
    editFile(join(folder, "hooks.json"), "{}\n", (text) => withHooks(text, target)),
  ];
}
