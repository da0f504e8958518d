import { readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { retryWhileHeld } from "../../base/held-file.ts";
import { say } from "../../base/locale/say.ts";

/** Sync programs add to a name for a conflict copy, a download or a placeholder, and this part of it survives them all. */
const NAME = /haima-([0-9a-z]{8})-(key|about|\d{8})-(f[0-9a-z]{15})/;

/** One file as a replica wrote it, under all the names that it has now. */
export interface Listed {
  id: string;
  replica: string;
  /** `key` and `about` say what folder this is. Parcels have their number here. */
  part: string;
  names: string[];
  /** It differs once any copy has changed. */
  stamp: string;
}

export function unusable(path: string, error: unknown): HaimaError {
  const next = "Check that it is mounted and writable, or stop with `haima unsync FOLDER`.";
  return new HaimaError("STORE_UNAVAILABLE", say`Cannot use the sync folder ${path}: ${messageOf(error)}.`, next);
}

async function stampOf(path: string, name: string): Promise<string> {
  const stats = await stat(join(path, name)).catch(() => undefined);
  return ` ${stats?.size}:${stats?.mtimeMs}`;
}

/** Each replica's files, in the order in which it wrote them. Other files in the folder are left alone. */
export async function listFiles(path: string): Promise<Listed[]> {
  const names = await readdir(path).catch((error) => {
    throw unusable(path, error);
  });
  const files = new Map<string, Listed>();
  for (const name of names.sort((a, b) => a.length - b.length)) {
    const [, replica, part, id] = NAME.exec(name) ?? [];
    if (!id) continue;
    const file = files.get(id) ?? { id, replica: replica!, part: part!, names: [], stamp: id };
    files.set(id, { ...file, names: [...file.names, name], stamp: file.stamp + (await stampOf(path, name)) });
  }
  return [...files.values()].sort((a, b) => (a.replica + a.part + a.id < b.replica + b.part + b.id ? -1 : 1));
}

export function isMarker({ part }: Listed): boolean {
  return part === "key" || part === "about";
}

export function scratchOf(path: string, replica: string): string {
  return join(path, `.haima-${replica}.tmp`);
}

/** The file appears only when it is whole and on the disk. */
export async function addFile(
  path: string,
  { id, replica, part }: Pick<Listed, "id" | "replica" | "part">,
  extension: string,
  contents: Uint8Array | string,
): Promise<Listed> {
  const name = `haima-${replica}-${part}-${id}.${extension}`;
  try {
    await writeFile(scratchOf(path, replica), contents, { flush: true });
    await retryWhileHeld(() => rename(scratchOf(path, replica), join(path, name)));
  } catch (error) {
    throw unusable(path, error);
  }
  return { id, replica, part, names: [name], stamp: id + (await stampOf(path, name)) };
}

export async function removeFile(path: string, { names }: Listed): Promise<void> {
  for (const name of names) {
    await retryWhileHeld(() => rm(join(path, name), { force: true })).catch((error) => {
      throw unusable(path, error);
    });
  }
}
