import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { userHome } from "../settings/home.ts";
import type { Place } from "./caller.ts";
import { folderProject, isWithin, type Surroundings } from "./folder-project.ts";

export interface Repository {
  /** The top of the working tree. */
  root: string;
  /** The same of the main working tree, or the folder of a bare repository. */
  mainRoot: string;
  /** Where git keeps this working tree's HEAD. */
  gitFolder: string;
  project: string;
  branch: string | undefined;
}

function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** `git@host:a/b.git` and `https://user:secret@host/a/b` are both `host/a/b`. */
function projectOfRemote(url: string): string | undefined {
  const match = /^(?:[a-z+]+:\/\/)?(?:[^/]*@)?([\w-]{2,}(?:\.[\w-]+)*)(?::\d+(?=\/))?[:/](.+?)(?:\.git)?\/*$/i.exec(
    url,
  );
  return match && !url.startsWith("file:") ? `${match[1]}/${match[2]}`.toLowerCase() : undefined;
}

function remoteOf(config: string): string | undefined {
  const remotes = [...config.matchAll(/^\s*\[remote "([^"]+)"\][^[]*?^\s*url\s*=\s*(.+?)\s*$/gm)];
  const url = (remotes.find(([, name]) => name === "origin") ?? remotes[0])?.[2];
  return url && projectOfRemote(url);
}

/** Reads git's own files, as starting `git` for every tool call would be slow and would open a window on Windows. */
export function findRepository(directory: string): Repository | undefined {
  for (let root = realpathSync.native(directory); ; root = dirname(root)) {
    const entry = join(root, ".git");
    const found = statSync(entry, { throwIfNoEntry: false });
    if (found) {
      const own = found.isFile() ? resolve(root, readText(entry).replace("gitdir:", "").trim()) : entry;
      const common = resolve(own, readText(join(own, "commondir")).trim());
      const mainRoot = /^\.(?:git|bare)$/.test(basename(common)) ? dirname(common) : common === own ? root : common;
      const project = (remoteOf(readText(join(common, "config"))) ?? mainRoot).normalize("NFC");
      return {
        root,
        mainRoot,
        gitFolder: own,
        project,
        branch: /^ref: refs\/heads\/(.+)/.exec(readText(join(own, "HEAD")))?.[1],
      };
    }
    if (dirname(root) === root) return undefined;
  }
}

/** The branch that was checked out in a directory at a time, as far as git's log of HEAD tells. */
export function branchHistory(directory: string): (time: number) => string | undefined {
  const repository = findRepository(directory);
  if (!repository) return () => undefined;
  const moves = [
    ...readText(join(repository.gitFolder, "logs", "HEAD")).matchAll(
      /> (\d+) [+-]\d{4}\t(?:checkout: moving from (\S+))?/g,
    ),
  ].map(([, seconds, from]) => ({ time: Number(seconds) * 1000, from }));
  const written = statSync(join(repository.gitFolder, "HEAD"), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  const knownFrom = Math.min(moves[0]?.time ?? Infinity, written);
  const checkouts = moves.filter(({ from }) => from);
  return (time) => {
    const branch = checkouts.find((move) => move.time > time)?.from ?? repository.branch;
    return time < knownFrom || /^[0-9a-f]{40,}$/.test(branch ?? "") ? undefined : branch;
  };
}

/** Where hosts and their users put a repository's worktrees: in a hidden folder of it, or in a folder named after it. */
const WORKTREE = /^(.+?)(?:[\\/]\.(?:claude|gemini|qwen)[\\/]|[\\/]\.|[.-]|__)worktrees[\\/][^\\/]/;

/** A directory's repository, as far as its path tells where the directory is gone. */
export function repositoryAround(directory: string, config: Surroundings): Repository | undefined {
  const own = existsSync(directory) ? findRepository(directory) : undefined;
  if (own) return own;
  const main = WORKTREE.exec(directory)?.[1];
  let above = main ?? directory;
  while (!main && !existsSync(above) && dirname(above) !== above) above = dirname(above);
  const around = above !== directory && isAbsolute(above) && existsSync(above) ? findRepository(above) : undefined;
  // A home folder that is kept in git is not what every deleted folder belonged to.
  return around && !isWithin(userHome(config.environment), around.root) ? { ...around, branch: undefined } : undefined;
}

/** `remote` is what a host's log recorded, for a directory that may be gone. */
export function placeOf(directory: string, config: Surroundings, remote?: string): Place {
  const isThere = existsSync(directory);
  const repository = repositoryAround(directory, config);
  const logged = remote && !(isThere && repository) ? projectOfRemote(remote) : undefined;
  const project = logged ?? repository?.project ?? folderProject(directory, config);
  return { directory, project, branch: repository?.branch, platform: process.platform };
}
