import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

export function filesUnder(folder: string, names: RegExp, depth: number): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return depth > 0 ? filesUnder(path, names, depth - 1) : [];
    return names.test(entry.name) ? [path] : [];
  });
}

/** How hosts name the folder of a directory's transcripts. */
export function dashed(path: string): string {
  return path.replace(/[^a-z\d]/gi, "-");
}

/** All that Cursor's name for a directory keeps of it. */
export function asciiWords(path: string): string {
  return path
    .replace(/[^a-z\d]+/gi, "-")
    .replace(/^-|-$/g, "")
    .toLowerCase();
}

/** The directory at or under `folder` that `nameOf` gives this name. */
export function directoryNamed(name: string, folder: string, nameOf = dashed): string | undefined {
  if (nameOf(folder) === name) return folder;
  try {
    return (
      readdirSync(folder, { withFileTypes: true })
        // A folder may add nothing to the name, and a link that adds nothing could lead in a circle.
        .filter((entry) => entry.isDirectory() || nameOf(entry.name))
        .map((entry) => join(folder, entry.name))
        .filter((path) => !nameOf(path) || `${name}-`.startsWith(`${nameOf(path)}-`))
        .map((path) => directoryNamed(name, path, nameOf))
        .find(Boolean)
    );
  } catch {
    return undefined;
  }
}
