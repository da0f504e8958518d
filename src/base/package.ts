import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A file that the package ships, wherever it is installed. Built code lies two folders down, as this file does. */
export function packagePath(...parts: string[]): string {
  return join(import.meta.dirname, "..", "..", ...parts);
}

export const VERSION: string = JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;

export function docPath(page: string): string {
  return packagePath("docs", `${page}.md`);
}
