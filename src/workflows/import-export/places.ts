import { existsSync, lstatSync, mkdirSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { allowedPath } from "../../outside/sources/walk.ts";
import { backupFolder } from "../../store/db/backup-file.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import { expandPath } from "../../store/settings/home.ts";
import type { Config } from "../../store/settings/settings.ts";

export interface Asker {
  config: Config;
  caller: Caller;
}

const PLAIN_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,100}$/u;

/** A person at this machine writes anywhere. Any other caller can only choose a name in the backups folder. */
export function pathToWrite({ config, caller }: Asker, given: string | undefined, fallback: string): string {
  if (given === undefined || caller.roots) {
    if (PLAIN_NAME.test(given ?? fallback)) return join(backupFolder(config.home), given ?? fallback);
    throw new HaimaError("FORBIDDEN", "A server writes only into its backups folder.", "Give a plain name, or none.");
  }
  const path = expandPath(given, config.environment, caller.place.directory);
  try {
    // A trailing separator means a folder, whether or not it exists.
    if (given.endsWith("/") || given.endsWith(sep)) mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    unwritable(path)(error);
  }
  return path;
}

/** `fallback` inside `path` when that is a folder. */
export function fileAt(path: string, fallback: string): string {
  return existsSync(path) && statSync(path).isDirectory() ? join(path, fallback) : path;
}

/** A plain name may be one in the backups folder. A server reads only there and in its roots. */
export function pathToRead({ config, caller }: Asker, given: string): string {
  const backups = backupFolder(config.home);
  if (caller.roots) return allowedPath(resolve(backups, given), [...caller.roots, backups]);
  const path = expandPath(given, config.environment, caller.place.directory);
  const isBackup = !existsSync(path) && PLAIN_NAME.test(given) && existsSync(join(backups, given));
  return allowedPath(isBackup ? join(backups, given) : path, undefined);
}

export function requireFree(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })) {
    throw new HaimaError("CONFLICT", say`${path} already exists.`, "Choose another name, or remove it first.");
  }
}

/** For `catch`: explains a failure of the file system, and passes on any other. */
export function unwritable(path: string): (error: unknown) => never {
  return (error) => {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    const next = say("Check the free space and the permissions of its folder.");
    throw new HaimaError("STORE_UNAVAILABLE", say`Cannot write ${path}: ${messageOf(error)}.`, next);
  };
}
