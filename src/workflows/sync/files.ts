import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { retryWhileHeld } from "../../base/held-file.ts";
import { say } from "../../base/locale/say.ts";

/** Sync programs add to a name for a conflict copy, a download or a placeholder, and this part of it survives them all. */
const NAME = /haima-([0-9a-z]{8})-(key|about|\d{8})-(f[0-9a-z]{15})/;
const LARGEST_FILE = 2 ** 28;

/** One file as a replica wrote it, under all the names that it has now. */
export interface Listed {
  id: string;
  replica: string;
  /** `key` and `about` say what folder this is. Parcels have their number here. */
  part: string;
  names: string[];
}

export function unusable(path: string, error: unknown): HaimaError {
  const next = say("Check that it is mounted and writable, or stop with `haima unsync FOLDER`.");
  return new HaimaError("STORE_UNAVAILABLE", say`Cannot use the sync folder ${path}: ${messageOf(error)}.`, next);
}

/** Each replica's files, in the order in which it wrote them. Other files in the folder are left alone. */
export function listFiles(path: string): Listed[] {
  const files = new Map<string, Listed>();
  try {
    for (const name of readdirSync(path).sort((a, b) => a.length - b.length)) {
      const [, replica, part, id] = NAME.exec(name) ?? [];
      if (id && !files.get(id)?.names.push(name)) files.set(id, { id, replica: replica!, part: part!, names: [name] });
    }
  } catch (error) {
    throw unusable(path, error);
  }
  return [...files.values()].sort((a, b) => (a.replica + a.part + a.id < b.replica + b.part + b.id ? -1 : 1));
}

export function isMarker({ part }: Listed): boolean {
  return part === "key" || part === "about";
}

/** The bytes of each copy that can be read now. */
export function* copiesOf(path: string, { names }: Listed): Iterable<Buffer> {
  for (const name of names) {
    let bytes: Buffer;
    try {
      const stats = statSync(join(path, name));
      if (!stats.isFile() || stats.size > LARGEST_FILE) continue;
      bytes = readFileSync(join(path, name));
    } catch {
      // It has just been moved, or the cloud has yet to fetch it.
      continue;
    }
    yield bytes;
  }
}

export function scratchOf(path: string, replica: string): string {
  return join(path, `.haima-${replica}.tmp`);
}

/** The file appears only when it is whole and on the disk. */
export async function addFile(
  path: string,
  { id, replica, part }: Omit<Listed, "names">,
  extension: string,
  contents: Uint8Array | string,
): Promise<Listed> {
  const name = `haima-${replica}-${part}-${id}.${extension}`;
  try {
    writeFileSync(scratchOf(path, replica), contents, { flush: true });
    await retryWhileHeld(() => renameSync(scratchOf(path, replica), join(path, name)));
  } catch (error) {
    throw unusable(path, error);
  }
  return { id, replica, part, names: [name] };
}

export async function removeFile(path: string, { names }: Listed): Promise<void> {
  for (const name of names) {
    await retryWhileHeld(() => rmSync(join(path, name), { force: true })).catch((error) => {
      throw unusable(path, error);
    });
  }
}
