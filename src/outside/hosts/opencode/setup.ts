import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packagePath } from "../../../base/package.ts";
import { userHome } from "../../../store/settings/home.ts";
import { arrayOf, objectOf } from "../../sources/json.ts";
import type { Change } from "../setup/change.ts";
import { editFile } from "../setup/change.ts";
import type { Target } from "../setup/entries.ts";
import { hookCommand, serverEntry } from "../setup/entries.ts";
import { valueAt, withoutValue, withValue } from "../setup/jsonc.ts";

/** Writes version 1's keys, which version 2 reads too. */
export function opencodeChanges(target: Target): Change[] {
  const { directory, variables } = target;
  const folder = directory ?? join(variables.XDG_CONFIG_HOME || join(userHome(variables), ".config"), "opencode");
  const plugin = pathToFileURL(packagePath("plugins", "opencode")).href;
  const edit = (remove: boolean) => (text: string) => {
    const plugins = arrayOf(valueAt(text, ["plugin"]));
    const index = plugins.findIndex((item) =>
      arrayOf(objectOf(arrayOf(item)[1]).hook)
        .join(" ")
        .includes("hook --host opencode"),
    );
    if (remove) return withoutValue(index < 0 ? text : withoutValue(text, ["plugin", index]), ["mcp", "haima"]);
    const old = objectOf(valueAt(text, ["mcp", "haima"]));
    const { command, args, env } = serverEntry(target, { args: old.command, env: old.environment });
    const server = { type: "local", enabled: true, ...old, command: [command, ...arrayOf(args)], environment: env };
    return withValue(
      withValue(text, ["mcp", "haima"], server),
      ["plugin", index < 0 ? plugins.length : index],
      [plugin, { hook: hookCommand(target), timeout: target.timeout }],
    );
  };
  // Both files are read, so the entry goes in one and is kept out of the other.
  const [json, jsonc] = [join(folder, "opencode.json"), join(folder, "opencode.jsonc")];
  const chosen = existsSync(jsonc) ? jsonc : json;
  return [json, jsonc].map((path) => editFile(path, "{}\n", edit(target.remove || path !== chosen)));
}
