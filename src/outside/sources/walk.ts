import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { findRepository } from "../../store/runtime/place.ts";
import { reasonToSkip } from "./skipped-names.ts";

const TOOL_FOLDERS = /^(?:\.(?!github$).*|node_modules|__pycache__|__MACOSX)$/;

export interface WalkListener {
  file(path: string): void;
  skip(reason: string): void;
  fail(path: string, error: HaimaError): void;
}

export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export function unreadable(path: string, error: unknown): HaimaError {
  const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
  if (isMissing && path.includes("\uFFFD")) {
    const next = say("Rename it. If it came out of a zip, mine the zip itself.");
    return new HaimaError("FILE_UNREADABLE", say`The name of ${path} is not UTF-8.`, next);
  }
  return isMissing
    ? new HaimaError("FILE_NOT_FOUND", say`${path} does not exist.`, "Check the path.")
    : new HaimaError("FILE_UNREADABLE", say`${path} cannot be read: ${messageOf(error)}.`, "Check its permissions.");
}

/** With links resolved, as far as the path exists. */
export function realPath(path: string): string {
  return existsSync(path) || dirname(path) === path
    ? realpathSync.native(path)
    : join(realPath(dirname(path)), basename(path));
}

/** The real path, links resolved. Refused outside `roots`, before saying whether anything is there. */
export function allowedPath(path: string, roots: string[] | undefined): string {
  const real = realPath(path);
  if (roots && !roots.some((root) => isInside(real, realPath(root)))) {
    throw new HaimaError(
      "FORBIDDEN",
      say`${path} is outside the folders that agents may read.`,
      "A person can add it to `roots` in the settings, or run `haima mine`.",
    );
  }
  if (!existsSync(real)) throw unreadable(path, { code: "ENOENT" });
  return real;
}

interface Rules {
  folder: string;
  patterns: Ignore;
}

function rulesIn(folder: string, file = ".gitignore"): Rules[] {
  const path = join(folder, file);
  return existsSync(path)
    ? [{ folder, patterns: ignore({ allowRelativePaths: true }).add(readFileSync(path, "utf8")) }]
    : [];
}

/** As in git, the deepest file that has a matching pattern decides. */
function isIgnored(path: string, isFolder: boolean, rules: Rules[]): boolean {
  for (const { folder, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(relative(folder, path).replaceAll(sep, "/") + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The repository's rules above `folder`, unless they ignore the folder itself: naming it overrides them. */
function inheritedRules(folder: string): Rules[] {
  const root = findRepository(folder)?.root;
  if (!root) return [];
  const rules = rulesIn(root, ".git/info/exclude");
  let current = root;
  for (const name of relative(root, folder).split(sep).filter(Boolean)) {
    rules.push(...rulesIn(current));
    current = join(current, name);
    if (isIgnored(current, true, rules)) return [];
  }
  return rules;
}

const isFolder = (path: string): boolean => existsSync(path) && lstatSync(path).isDirectory();

/** Reports the files under a real path in a fixed order, and why others are left out. It never enters `dataFolder`. */
export function walk(root: string, options: { gitignore: boolean; dataFolder: string }, listener: WalkListener): void {
  const dataFolder = realPath(options.dataFolder);
  const visit = (folder: string, inherited: Rules[]): void => {
    const rules = options.gitignore ? [...inherited, ...rulesIn(folder)] : [];
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = folder + (folder.endsWith(sep) ? "" : sep) + entry.name;
      if (entry.name === ".git" || entry.name === ".gitignore") continue;
      if (entry.isSymbolicLink()) listener.skip("symbolic link");
      else if (isIgnored(path, entry.isDirectory(), rules)) listener.skip("ignored by .gitignore");
      else if (entry.name === ".specstory" && isFolder(join(path, "history"))) visit(join(path, "history"), rules);
      else if (entry.isDirectory() && (TOOL_FOLDERS.test(entry.name) || path === dataFolder))
        listener.skip("hidden or tool folder");
      else if (entry.isDirectory()) {
        try {
          visit(path, rules);
        } catch (error) {
          listener.fail(path, unreadable(path, error));
        }
      } else if (!entry.isFile()) listener.skip("not a regular file");
      else {
        const reason = reasonToSkip(entry.name);
        if (reason) listener.skip(reason);
        else listener.file(path);
      }
    }
  };
  const stats = statSync(root);
  if (isInside(root, dataFolder) && !isInside(root, join(dataFolder, "Ocean"))) listener.skip("haima's own data");
  else if (stats.isDirectory()) visit(root, options.gitignore ? inheritedRules(root) : []);
  else if (!stats.isFile()) listener.skip("not a regular file");
  else if (reasonToSkip(basename(root)) === "file of secrets") listener.skip("file of secrets");
  else listener.file(root);
}
