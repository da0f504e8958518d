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

/** The directory at or under `folder` that `nameOf` gives this name. */
export function directoryNamed(name: string, folder: string, nameOf = dashed): string | undefined {
  if (nameOf(folder) === name) return folder;
  try {
    return readdirSync(folder)
      .map((entry) => join(folder, entry))
      .filter((path) => nameOf(path) !== nameOf(folder) && `${name}-`.startsWith(`${nameOf(path)}-`))
      .map((path) => directoryNamed(name, path, nameOf))
      .find(Boolean);
  } catch {
    return undefined;
  }
}
