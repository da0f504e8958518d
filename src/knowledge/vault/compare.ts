import { derivedId } from "../../base/ids.ts";
import type { Db } from "../../store/db/database.ts";
import { scan } from "./files.ts";
import { OCEAN } from "./page.ts";
import { pageStamps } from "./page-sql.ts";
import { vaultRules } from "./vault-sql.ts";
import { isUnder, type Vault } from "./vaults.ts";

/** How a vault's folder differs from its index. */
export interface Difference {
  changed: string[];
  missing: string[];
  unreadable: string[];
  /** Set when every page is to be indexed again: a digest of the vault's settings, to save once that is done. */
  rules?: string;
}

export interface Comparison {
  /** Files and folders to look at. The whole vault, unless given. */
  paths?: string[];
  rereadsAll?: boolean;
  onFolder?(folder: string): void;
}

function rulesOf({ root, projects }: Vault): string {
  return derivedId("", JSON.stringify([root, projects]));
}

export async function compare(
  db: Db,
  vault: Vault,
  { paths = [""], rereadsAll, onFolder }: Comparison,
): Promise<Difference> {
  const [changed, missing, unreadable] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const isWhole = paths.includes("");
  const rules =
    rereadsAll || (isWhole && (await vaultRules(db, vault.name)) !== rulesOf(vault)) ? rulesOf(vault) : undefined;
  for (const under of isWhole ? [""] : paths) {
    // The index is read first, so that a page written meanwhile looks new and never deleted.
    const indexed = await pageStamps(db, { vault: vault.name, under });
    const found = scan(vault, under, onFolder);
    for (const { path, stamp } of indexed) {
      const now = found.stamps.get(path);
      // A watcher's word counts for more than a stamp, which may be too coarse to show a quick second edit.
      if (now === stamp && !rules && path !== under) found.stamps.delete(path);
      else if (!now && !found.unreadable.some((folder) => isUnder(path, folder))) missing.add(path);
    }
    for (const path of found.stamps.keys()) changed.add(path);
    for (const folder of found.unreadable)
      if (folder || vault.name !== OCEAN || indexed.length > 0) unreadable.add(folder);
  }
  return { changed: [...changed], missing: [...missing], unreadable: [...unreadable], rules };
}
