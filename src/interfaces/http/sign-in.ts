import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The labels of the token in a link from `haima panel`, and of the one that it is traded for. */
export const LINK_LABEL = "panel link";
export const SESSION_LABEL = "panel session";

const KEPT_MS = 2 * 86_400_000;

/** Notes that a token is the person's at this machine. It is a file, since no remote owner can write one. */
export function markLocal(home: string, token: string): void {
  const folder = join(home, "sign-ins");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const old of readdirSync(folder).map((name) => join(folder, name)))
    if ((statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - KEPT_MS) rmSync(old, { force: true });
  writeFileSync(join(folder, token), "");
}

export function isLocal(home: string, token: string): boolean {
  return existsSync(join(home, "sign-ins", token));
}
