import { join } from "node:path";
import { HaimaError } from "../../../base/errors.ts";
import { packagePath } from "../../../base/package.ts";
import { arrayOf, objectOf } from "../../sources/json.ts";
import { type Change, editFile } from "../setup/change.ts";
import { hookCommand, serverEntry, type Target } from "../setup/entries.ts";
import { valueAt, withoutValue, withValue } from "../setup/jsonc.ts";
import { granting, withRules } from "../setup/permissions.ts";

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\]|\\.)*"|'((?:[^'\\]|\\.)*)'|([A-Za-z_$][\w$]*)(?=\s*:)/g;
const [SERVER, ENTRY, ALLOWED] = [
  ["mcp", "servers", "haima"],
  ["plugins", "entries", "haima"],
  ["plugins", "allow"],
];

/** The file is JSON5. With its bare keys and single quotes put in double quotes, it means the same and can be edited. */
function quoted(text: string): string {
  return text.replace(TOKEN, (whole, single: string | undefined, key: string | undefined) => {
    if (single === undefined) return key ? `"${key}"` : whole;
    return `"${single.replace(/\\.|"/g, (piece) => (piece === '"' ? '\\"' : piece === "\\'" ? "'" : piece))}"`;
  });
}

/** Puts an item in a list, in place of any that `isOurs`. Without one, it only takes that out. */
function withItem(text: string, at: string[], isOurs: RegExp, item: string | undefined): string {
  const items = arrayOf(valueAt(text, at));
  const index = items.findIndex((other) => isOurs.test(String(other)));
  if (item) return withValue(text, [...at, index < 0 ? items.length : index], item);
  return index < 0 ? text : withoutValue(text, [...at, index]);
}

function edited(text: string, target: Target): string {
  const { remove } = target;
  const plugin = remove ? undefined : packagePath("plugins", "openclaw");
  let result = withItem(text, ["plugins", "load", "paths"], /[\\/]plugins[\\/]openclaw$/, plugin);
  // A list of allowed plugins shuts out all others, so none is begun here.
  if (arrayOf(valueAt(text, ALLOWED)).length > 0 && target.readingTools.length > 0)
    result = withRules(result, ALLOWED, ["haima"], target);
  if (remove) return withoutValue(withoutValue(result, ENTRY), SERVER);
  const entry = { enabled: true, hooks: { allowConversationAccess: true }, ...objectOf(valueAt(text, ENTRY)) };
  const config = {
    ...objectOf(valueAt(text, [...ENTRY, "config"])),
    hook: hookCommand(target),
    timeout: target.timeout,
  };
  result = withValue(result, ENTRY, { ...entry, config });
  return withValue(result, SERVER, serverEntry(target, valueAt(text, SERVER)));
}

export function openclawChanges(target: Target): Change[] {
  if (target.directory)
    throw new HaimaError("INVALID_INPUT", "OpenClaw has no settings for one project.", "Use `--scope user`.");
  const path = target.variables.OPENCLAW_CONFIG_PATH || join(target.root, "openclaw.json");
  const change = editFile(path, "{}\n", (text) => {
    const result = edited(quoted(text), target);
    return result === quoted(text) ? text : result;
  });
  const [before, after] = [change.before, change.after].map((text) => text && quoted(text));
  return [{ ...change, granted: granting({ path, before, after }, ALLOWED, ["haima"], target).granted }];
}
