import { join } from "node:path";
import type { Change } from "../setup/change.ts";
import { editFile } from "../setup/change.ts";
import type { Target } from "../setup/entries.ts";
import { serverEntry } from "../setup/entries.ts";
import { withHooks } from "../setup/hooks.ts";
import { codexServer, withCodexServer } from "./toml.ts";

export function codexChanges(target: Target): Change[] {
  const folder = target.directory ? join(target.directory, ".codex") : target.root;
  const edit = (text: string): string =>
    withCodexServer(text, target.remove ? undefined : serverEntry(target, codexServer(text)));
  return [
    editFile(join(folder, "config.toml"), "", edit),
    editFile(join(folder, "hooks.json"), "{}\n", (text) => withHooks(text, target, { mayBePowerShell: true })),
  ];
}
