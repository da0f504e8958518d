import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Environment } from "../../../store/settings/settings.ts";

function searchPath(environment: Environment): string[] {
  return (environment.PATH ?? "").split(delimiter).filter(isAbsolute);
}

/** A program's full path, from PATH or else from the further folders. */
export function programPath(
  name: string,
  environment: Environment,
  endings: string[],
  further: string[] = [],
): string | undefined {
  return [...searchPath(environment), ...further]
    .flatMap((folder) => endings.map((ending) => join(folder, name + ending)))
    .find(existsSync);
}

function onPath(name: string, target: string, environment: Environment): string | undefined {
  const candidates = searchPath(environment).map((folder) => join(folder, name));
  return candidates.find((path) => existsSync(path) && realpathSync(path) === realpathSync(target));
}

/**
 * How a host starts haima. Desktop hosts have a bare PATH, so Node and haima are both named in
 * full. A project's files are shared with other machines, and get the plain name where it works.
 */
export function launchCommand(environment: Environment, shared: boolean): string[] {
  const script = realpathSync(process.argv[1] ?? "");
  if (shared && onPath("haima", script, environment)) return ["haima"];
  // A package manager's link outlives the versioned folder that it points to.
  const node = onPath("node", process.execPath, environment) ?? process.execPath;
  return [node, ...process.execArgv, script];
}

/**
 * One line for a host's shell. Double quotes and forward slashes suit both cmd and Git Bash. PowerShell takes a line
 * that opens with a quote for a string, so where it may be the shell, such a line is started through cmd.
 */
export function shellLine(words: string[], platform: string, mayBePowerShell = false): string {
  const quoted = (word: string): string => (platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`);
  const line = words
    .map((word) => (platform === "win32" ? word.replaceAll("\\", "/") : word))
    .map((word) => (/^[\w@+=:,./-]+$/.test(word) ? word : quoted(word)))
    .join(" ");
  return mayBePowerShell && line.startsWith('"') ? `cmd /d /c call ${line}` : line;
}
