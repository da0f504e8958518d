import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import type { SourceFile } from "./source.ts";
import type { ZipEntry } from "./zip.ts";

export interface ArchivedFile extends SourceFile {
  /** The entry's name, and all entries of its archive. */
  archive: { name: string; entries: Map<string, ZipEntry> };
}

export interface Neighbour {
  /** Changes whenever the contents may have. */
  version: string;
  bytes(): Promise<Buffer>;
}

export function isArchived(file: SourceFile): file is ArchivedFile {
  return "archive" in file;
}

/** Another file of the same export, by its path from this one's folder, on disk or in the same archive. */
export function neighbour(file: SourceFile, relativePath: string): Neighbour | undefined {
  if (isArchived(file)) {
    const { name, entries } = file.archive;
    const entry = entries.get(posix.join(name, "..", relativePath));
    return (
      entry && {
        version: `${file.path.slice(0, -name.length)}${entry.name}:${entry.size}:${entry.time}`,
        bytes: entry.bytes,
      }
    );
  }
  const path = join(file.path, "..", relativePath);
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile()
    ? { version: `${path}:${stats.size}:${stats.mtimeMs}`, bytes: () => readFile(path) }
    : undefined;
}
