import { posix } from "node:path";
import type { Runtime } from "../../store/runtime/context.ts";
import { readPageFile, writePageFile } from "./files.ts";
import { INDEX_TITLE, isSealed, sealed } from "./layout.ts";
import { titleOf, withoutExtension } from "./names.ts";
import { pageStamps } from "./page-sql.ts";
import type { Vault } from "./vaults.ts";

/** Lists every page in `_index.md`, unless a person has edited that. It is for whoever can open the folder: no operation returns it. */
export async function refreshIndexPage({ db }: Runtime, ocean: Vault): Promise<void> {
  const folders = new Map<string, string[]>();
  for (const path of (await pageStamps(db, { vault: ocean.name })).map((page) => page.path).sort()) {
    const line = `- [[${withoutExtension(path)}|${titleOf(path)}]]\n`;
    if (!folders.get(posix.dirname(path))?.push(line)) folders.set(posix.dirname(path), [line]);
  }
  const sections = [...folders].map(([folder, lines]) => `## ${folder === "." ? "/" : folder}\n\n${lines.join("")}\n`);
  const text = sealed(INDEX_TITLE + sections.join(""));
  const current = readPageFile(ocean, "_index.md")?.bytes.toString();
  if (current !== text && (current === undefined || isSealed(current))) await writePageFile(ocean, "_index.md", text);
}
