import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { parseInput } from "../../base/input.ts";
import { say } from "../../base/locale/say.ts";
import { configPath, configStamp, homeOf } from "./home.ts";
import { PARTS } from "./sections/parts.ts";
import type { Config, Environment, Settings } from "./settings.ts";
import { DEFAULTS, KEYS, NAMES_BY_PART } from "./tables/settings.ts";

const TEMPLATE = "# haima's settings. `haima config` lists every key; `haima config KEY VALUE` sets one.\n";

export function readConfigText(home: string): string {
  return existsSync(configPath(home)) ? readFileSync(configPath(home), "utf8") : TEMPLATE;
}

export function createHome(home: string): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    // Appending nothing creates a file without ever emptying one that another process has just written.
    if (!existsSync(join(home, "identity.txt")))
      writeFileSync(join(home, "identity.txt"), "", { flag: "a", mode: 0o600 });
    if (!existsSync(configPath(home))) writeFileSync(configPath(home), TEMPLATE, { flag: "a", mode: 0o600 });
  } catch (error) {
    const next = say("Check its permissions, or point HAIMA_HOME at another folder.");
    throw new HaimaError("STORE_UNAVAILABLE", say`Cannot create ${home}: ${messageOf(error)}.`, next);
  }
}

type Tree = Record<string, unknown>;

async function parseYaml(text: string, next: string): Promise<Tree> {
  // Most files hold only the template's comment, and the parser is a tenth of a cold start.
  if (!/^\s*[^#\s]/m.test(text)) return {};
  const { parse } = await import("yaml");
  try {
    return parse(text) ?? {};
  } catch (error) {
    // The parser's own message quotes the line, which may hold a key.
    throw new HaimaError("INVALID_CONFIG", say`Not valid YAML: ${messageOf(error).split(":\n")[0]}.`, next);
  }
}

function withValue(tree: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const branch = (tree ?? {}) as Tree;
  return typeof branch === "object" ? { ...branch, [key]: withValue(branch[key], rest, value) } : branch;
}

export function valueAt(tree: unknown, path: string[]): unknown {
  return path.reduce((branch, key) => (branch as Tree | undefined)?.[key], tree);
}

/** The file's text, under the variables, under `overrides`. */
export async function parseSettings(
  text: string,
  environment: Environment,
  next: string,
  overrides: object = {},
): Promise<Settings> {
  let tree: unknown = await parseYaml(text, next);
  for (const { path, env } of KEYS) {
    const value = valueAt(overrides, path) ?? env.map((name) => environment[name]).find(Boolean);
    if (value !== undefined) tree = withValue(tree, path, value);
  }
  const names = Object.keys(tree as Tree);
  const shape = {};
  for (const [part, load] of PARTS.entries())
    if (names.some((name) => NAMES_BY_PART[part]!.includes(name))) Object.assign(shape, await load());
  return { ...JSON.parse(DEFAULTS), ...parseInput(z.strictObject(shape), tree, "INVALID_CONFIG", next) };
}

/** Only the data folder is read: a repository can never configure haima. */
export async function loadConfig(environment: Environment, overrides?: z.input<typeof Settings>): Promise<Config> {
  const home = homeOf(environment);
  const next = say`Correct ${configPath(home)}, or the variable that overrides it.`;
  const loaded = { stamp: configStamp(home), overrides };
  return { ...(await parseSettings(readConfigText(home), environment, next, overrides)), home, environment, loaded };
}
