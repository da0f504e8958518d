import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

function manifestIn(folder: string): { name?: string; version: string } | undefined {
  const path = join(folder, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

// Built code lies two folders down, as this file does, unless a program has bundled it with its own.
const above = join(import.meta.dirname, "..", "..");
const ROOT =
  manifestIn(above)?.name === "haima" ? above : dirname(createRequire(import.meta.url).resolve("haima/package.json"));

/** A file that the package ships, wherever it is installed. */
export function packagePath(...parts: string[]): string {
  return join(ROOT, ...parts);
}

export const VERSION: string = manifestIn(ROOT)!.version;

export function docPath(page: string): string {
  return packagePath("docs", `${page}.md`);
}
