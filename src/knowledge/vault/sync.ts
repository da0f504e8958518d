import { messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { decode, undamaged } from "../../outside/sources/decode.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Difference } from "./compare.ts";
import { Raced, saveCopies, type Version } from "./copies.ts";
import { isIgnored, readPageFile, stampOf } from "./files.ts";
import { refreshIndexPage } from "./index-page.ts";
import { titleOf } from "./names.ts";
import { digestOf, OCEAN } from "./page.ts";
import { countPageRows, type PageRow, pageRows } from "./page-sql.ts";
import { saveVaultRules } from "./vault-sql.ts";
import type { Vault } from "./vaults.ts";

const PAGES_A_COMMIT = 500;
const CHARACTERS_A_COMMIT = 1_000_000;
const ATTEMPTS = 5;
const LARGEST_SHARE_REMOVED = 0.2;
/** So few are removed without asking, however small the vault. */
const FEW_PAGES = 3;

export interface SyncReport {
  vault: string;
  /** How many files were opened. */
  read: number;
  moved: number;
  removed: number;
  /** Missing pages that were kept, as there are too many to remove without asking. */
  held: number;
  problems: { path: string; message: string }[];
}

function readVersion(vault: Vault, path: string, report: SyncReport): Version | undefined {
  try {
    const file = readPageFile(vault, path);
    return file && { path, text: undamaged(decode(file.bytes), file.bytes), stamp: file.stamp, time: file.time };
  } catch (error) {
    report.problems.push({ path, message: messageOf(error) });
    return undefined;
  }
}

/** Any file that changed again since it was read is left for the next look, which its new stamp will prompt. */
async function commit(
  context: Context,
  vault: Vault,
  versions: Version[],
  isCurrent: (version: Version) => boolean,
): Promise<void> {
  for (let attempt = 0, left = versions; attempt < ATTEMPTS && left.length > 0; attempt++) {
    const batch = left;
    try {
      return await saveCopies(context, vault, batch, async () => {
        if (!batch.every(isCurrent)) throw new Raced();
      });
    } catch (error) {
      if (!(error instanceof Raced)) throw error;
      left = batch.filter(isCurrent);
    }
  }
}

/** A new file is a moved one when a page that has gone had its text or, alone of them, its name. */
function moveFinder(gone: PageRow[]): (version: Version) => string | undefined {
  const candidates = new Map<string, string[]>();
  for (const { path, digest } of gone) {
    for (const key of [digest, `${digest}/${titleOf(path)}`, `/${titleOf(path)}`]) {
      if (!candidates.get(key)?.push(path)) candidates.set(key, [path]);
    }
  }
  const left = new Set(gone.map(({ path }) => path));
  return ({ path, text }) => {
    if (left.size === 0) return undefined;
    const [digest, name] = [digestOf(text!), `/${titleOf(path)}`];
    const namesakes = candidates.get(name)?.length === 1 ? candidates.get(name) : undefined;
    return (candidates.get(digest + name) ?? candidates.get(digest) ?? namesakes)?.find((from) => left.delete(from));
  };
}

export async function removePages(
  context: Context,
  vault: Vault,
  paths: string[],
  isGone: (path: string) => boolean,
): Promise<void> {
  const versions = paths.map((path) => ({ path, text: null, stamp: null, time: context.now() }));
  for (let from = 0; from < versions.length; from += PAGES_A_COMMIT)
    await commit(context, vault, versions.slice(from, from + PAGES_A_COMMIT), ({ path }) => isGone(path));
}

function needsAsking(removals: number, pages: number): boolean {
  return removals > FEW_PAGES && removals > pages * LARGEST_SHARE_REMOVED;
}

/** Takes a vault's edits, moves and deletions into the index. Each commit stands, so a run that is cut short resumes. */
export async function syncVault(
  context: Context,
  vault: Vault,
  { changed, missing, unreadable, rules }: Difference,
  isConfirmed = false,
): Promise<SyncReport> {
  const { db } = context;
  const problems = unreadable.map((path) => ({ path, message: say("The folder is missing or cannot be read.") }));
  const report: SyncReport = { vault: vault.name, read: 0, moved: 0, removed: 0, held: 0, problems };
  const pages = missing.length > 0 ? await countPageRows(db, { vault: vault.name }) : 0;
  const rows = await pageRows(db, { vault: vault.name, paths: [...changed, ...missing] });
  const present = new Map(rows.filter(({ stamp }) => stamp !== null).map((row) => [row.path, row]));
  const gone = new Set(missing);
  const findMove = moveFinder(rows.filter(({ path }) => gone.has(path)));
  let versions: Version[] = [];
  let size = 0;
  for (const [done, path] of changed.entries()) {
    const version = readVersion(vault, path, report);
    const row = present.get(path);
    if (version) report.read++;
    if (version && (rules || version.stamp !== row?.stamp || digestOf(version.text!) !== row.digest)) {
      if (!row) version.from = findMove(version);
      if (version.from && gone.delete(version.from)) report.moved++;
      versions.push(version);
      size += version.text!.length;
    }
    if (versions.length < PAGES_A_COMMIT && size < CHARACTERS_A_COMMIT && done < changed.length - 1) continue;
    await commit(context, vault, versions, (one) => stampOf(vault, one.path) === one.stamp);
    [versions, size] = [[], 0];
    context.progress({ unit: "files", done: done + 1, total: changed.length });
  }
  const isOtherFolder = rules !== undefined && vault.name === OCEAN && gone.size === pages;
  const isHeld = !isConfirmed && (isOtherFolder || needsAsking(gone.size, pages));
  report[isHeld ? "held" : "removed"] = gone.size;
  // One that is still on disk was excluded since it was indexed, unless it has only just come back.
  const isGone = (path: string): boolean => isIgnored(vault, path) || stampOf(vault, path) === null;
  if (!isHeld) await removePages(context, vault, [...gone], isGone);
  if (rules && !unreadable.includes("") && !(isHeld && isOtherFolder)) await saveVaultRules(db, vault.name, rules);
  if (vault.name === OCEAN && (report.removed > 0 || changed.some((path) => !present.has(path))))
    await refreshIndexPage(context, vault);
  return report;
}
