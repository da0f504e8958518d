import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "yaml";
import { HaimaError } from "../../../base/errors.ts";
import { packagePath } from "../../../base/package.ts";
import type { Change } from "../setup/change.ts";
import { editFile, editLink } from "../setup/change.ts";
import type { Target } from "../setup/entries.ts";
import { hookCommand, serverEntry } from "../setup/entries.ts";

const DSH_BLOCK = /^# haima: begin[\s\S]*?^# haima: end.*\r?\n?/m;

/** The patch file in DSH's home applies to every profile, and profiles find packages in the folders above them. */
export function dshChanges(target: Target): Change[] {
  if (target.directory)
    throw new HaimaError("INVALID_INPUT", "DSH has no settings for one project.", "Use `--scope user`.");
  const folder = target.root;
  const insert = [
    {
      id: "haima",
      name: "haima-dsh",
      config: {
        hook: hookCommand(target),
        timeout: target.timeout,
        panel: [...target.command, "panel"],
        env: target.home ? { HAIMA_HOME: target.home } : {},
      },
    },
    {
      id: "haima-mcp",
      name: "@deepseek-ai/dsh-mcp-client",
      config: { serverName: "haima", transport: "stdio", ...serverEntry(target, {}) },
    },
  ];
  const block = `# haima: begin (written by haima setup)\n${stringify([{ insert }], { lineWidth: 0 })}# haima: end\n`;
  const rows = (text: string): unknown => parse(text, { logLevel: "error" }) ?? [];
  const edit = (text: string): string => {
    if (!Array.isArray(rows(text))) throw new Error("it is not a YAML list");
    if (target.remove) {
      const rest = text.replace(DSH_BLOCK, "");
      return rest !== text && isDeepStrictEqual(rows(rest), []) ? `${rest}[]\n` : rest;
    }
    const edited = DSH_BLOCK.test(text)
      ? text.replace(DSH_BLOCK, () => block)
      : text.replace(/^\[\s*\][ \t]*\r?\n?/m, "").replace(/(?<=[^\n])$/, "\n") + block;
    rows(edited);
    return edited;
  };
  return [
    editFile(join(folder, "cordis.patch.yml"), "[]\n", edit),
    editLink(join(folder, "node_modules", "haima-dsh"), target.remove ? undefined : packagePath("plugins", "dsh")),
  ];
}
