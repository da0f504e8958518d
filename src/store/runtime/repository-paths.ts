import { existsSync, realpathSync } from "node:fs";
import { posix } from "node:path";
import { findRepository } from "./place.ts";

function slashed(path: string): string {
  return path.normalize("NFC").replaceAll("\\", "/");
}

/** Absolute on any system, since a transcript may come from another. */
export function isRooted(path: string): boolean {
  return /^(?:[a-z]:)?[\\/]/i.test(path);
}

/**
 * Relates paths, as they were written in a directory, to its repository: undefined for one outside it. A directory that
 * is gone, or outside git, stands for the repository.
 */
export function inRepository(directory: string): (path: string) => string | undefined {
  const isThere = existsSync(directory);
  const real = slashed(isThere ? realpathSync.native(directory) : directory);
  const root = slashed((isThere && findRepository(directory)?.root) || real);
  // The directory may have been reached through a link, and paths written either way.
  const roots = [root, posix.join(slashed(directory), posix.relative(`/${real}`, `/${root}`))];
  return (path) => {
    const whole = posix.join("/", isRooted(path) ? "" : real, slashed(path));
    return roots.map((top) => posix.relative(`/${top}`, whole)).find((inner) => inner && !/^\.\.(?:\/|$)/.test(inner));
  };
}
