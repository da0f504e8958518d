import { join } from "node:path";
import { type Change, editFile } from "../setup/change.ts";
import { type Target, withReadingAllowed, withServer } from "../setup/entries.ts";
import { withHooks } from "../setup/hooks.ts";

export function qwenChanges(target: Target): Change[] {
  const folder = target.directory ? join(target.directory, ".qwen") : target.root;
  return [
    editFile(join(folder, "settings.json"), "{}\n", (text) => {
      const served = withServer(text, target, { alwaysLoadTools: true });
      return withReadingAllowed(withHooks(served, target, { timeout: 10, mayBePowerShell: true }), target);
    }),
  ];
}
