import { readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { fold } from "../../base/text/fold.ts";
import type { Config } from "../../store/settings/settings.ts";
import { isIgnored } from "./files.ts";
import type { Page } from "./page.ts";
import { vaultNamed } from "./vaults.ts";
import { attachmentsOf } from "./wikilinks.ts";

/** The files other than pages that a page links to. As in Obsidian, a name finds its file in any folder. */
export async function findAttachments(config: Config, page: Page): Promise<{ target: string; exists: boolean }[]> {
  const targets = attachmentsOf(page.text);
  const keyOf = (path: string): string => fold(posix.basename(path));
  const missing = new Set(targets.map(keyOf));
  const vault = vaultNamed(config, page.vault);
  const folders = [""];
  for (const folder of folders) {
    if (!vault || missing.size === 0) break;
    for (const entry of await readdir(join(vault.root, folder), { withFileTypes: true }).catch(() => [])) {
      const path = posix.join(folder, entry.name);
      if (!entry.isDirectory()) missing.delete(keyOf(path));
      else if (!isIgnored(vault, path)) folders.push(path);
    }
  }
  return targets.map((target) => ({ target, exists: !missing.has(keyOf(target)) }));
}
