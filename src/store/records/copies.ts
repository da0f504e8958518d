import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";

/** Something that haima wrote outside its data folder, where a purge cannot follow. */
export const Copy = z.object({
  path: z.string().describe("Where it is"),
  what: z.enum(["backup", "export", "sync folder", "former store"]).describe("What kind of copy it is"),
  command: z.string().optional().describe("The command that cleans it. Without one, delete it"),
});
export type Copy = z.output<typeof Copy>;

// A file and no table, since the paths are this machine's, and a restore must not forget the later ones.
const ledgerOf = (home: string): string => join(home, "copies.jsonl");

export function noteCopy(home: string, copy: Copy, time: number): void {
  try {
    appendFileSync(ledgerOf(home), `\n${JSON.stringify({ ...copy, time })}`, { mode: 0o600 });
  } catch {
    // An export is wanted most when this disk takes no writes.
  }
}

/** Those written since then. A file that is gone is left out, unless its folder is too: that may be an unplugged disk. */
export function copiesSince(home: string, since: number): Copy[] {
  const lines = existsSync(ledgerOf(home)) ? readFileSync(ledgerOf(home), "utf8").split("\n") : [];
  const entries = lines.filter((line) => line.endsWith("}")).map((line): Copy & { time: number } => JSON.parse(line));
  return [...new Map(entries.map((entry) => [entry.path, entry])).values()]
    .filter(({ path, time }) => time >= since && (existsSync(path) || !existsSync(join(path, ".."))))
    .map(({ time: _, ...copy }) => copy);
}

export function backupsElsewhere(home: string, since = 0): string[] {
  return copiesSince(home, since).flatMap(({ path, what }) => (what === "backup" ? path : []));
}
