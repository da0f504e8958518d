import { existsSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { createPatch } from "diff";
import writeFile from "write-file-atomic";
import { HaimaError, messageOf } from "../../../base/errors.ts";
import { retryWhileHeld } from "../../../base/held-file.ts";
import { say } from "../../../base/locale/say.ts";

/** A file's text, or a link's target, before and after. Undefined is absent. */
export interface Change {
  path: string;
  before: string | undefined;
  after: string | undefined;
  link?: boolean;
  /** The permissions in it that are setup's own. */
  granted?: string[];
}

/** `empty` is what a missing file counts as. A file that an edit leaves empty is removed. */
export function editFile(path: string, empty: string, edit: (text: string) => string): Change {
  const before = existsSync(path) ? readFileSync(path, "utf8") : undefined;
  const text = before?.trim() ? before : empty;
  try {
    const edited = edit(text);
    return { path, before, after: edited === text ? before : edited.trim() === empty.trim() ? undefined : edited };
  } catch (error) {
    const cause = messageOf(error).split("\n")[0];
    throw new HaimaError(
      "INVALID_CONFIG",
      say`Cannot edit ${path}: ${cause}. Nothing was changed.`,
      "Correct the file, then run setup again.",
    );
  }
}

export function editLink(path: string, target: string | undefined): Change {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (found && !found.isSymbolicLink()) {
    throw new HaimaError(
      "CONFLICT",
      say`${path} exists and is not haima's link.`,
      "Move it away, then run setup again.",
    );
  }
  return { path, before: found && readlinkSync(path).replace(/[\\/]$/, ""), after: target, link: true };
}

export function describeChange({ path, before = "", after = "", link }: Change): string {
  if (link) return after ? `+ a link to ${after}` : `- a link to ${before}`;
  // With no lines of context, another server's key is not printed.
  return createPatch(path, before, after, "", "", { context: 0 })
    .replace(/^[\s\S]*?(?=^@@)/m, "")
    .trimEnd();
}

export async function applyChange({ path, before, after, link }: Change): Promise<void> {
  if (!link && (existsSync(path) ? readFileSync(path, "utf8") : undefined) !== before) {
    throw new HaimaError("CONFLICT", say`${path} changed while setup was waiting.`, "Run setup again.");
  }
  await retryWhileHeld(async () => {
    if (after === undefined || link) rmSync(path, { force: true });
    if (after === undefined) return;
    mkdirSync(dirname(path), { recursive: true });
    // A junction needs no privilege on Windows. The atomic write keeps a file's mode, and follows a link to it.
    if (link) symlinkSync(after, path, "junction");
    else await writeFile(path, after, before === undefined ? { mode: 0o600 } : {});
  }).catch((error) => {
    const next = say("Check its permissions, then run setup again.");
    throw new HaimaError("FILE_UNREADABLE", say`Cannot write ${path}: ${messageOf(error)}.`, next);
  });
}
