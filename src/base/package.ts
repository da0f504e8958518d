import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

export const VERSION: string = require("haima/package.json").version;

/** A file that the package ships, wherever it is installed. */
export function packagePath(...parts: string[]): string {
  return join(dirname(require.resolve("haima/package.json")), ...parts);
}

export function docPath(page: string): string {
  return packagePath("docs", `${page}.md`);
}
