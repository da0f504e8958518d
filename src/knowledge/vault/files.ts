import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, type Stats } from "node:fs";
import { dirname, sep } from "node:path";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { retryWhileHeld } from "../../base/held-file.ts";
import { say } from "../../base/locale/say.ts";
import { OCEAN } from "./page.ts";
import { fileOf, isUnder, type Vault } from "./vaults.ts";

export const LARGEST_PAGE = 10 * 2 ** 20;

export interface Scan {
  /** Each page's stamp, by its path. */
  stamps: Map<string, string>;
  /** Folders that could not be listed, of which nothing is known. */
  unreadable: string[];
}

function stampFrom({ size, mtimeMs, ctimeMs }: Stats): string {
  return `${size}:${Math.round(mtimeMs * 1000)}:${Math.round(ctimeMs * 1000)}`;
}

function isMissing(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
}

function statOf(file: string): Stats | undefined {
  try {
    return lstatSync(file);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export function stampOf(vault: Vault, path: string): string | null {
  const stats = statOf(fileOf(vault, path));
  return stats?.isFile() ? stampFrom(stats) : null;
}

export function isIgnored({ exclude }: Vault, path: string): boolean {
  return /(?:^|\/)(?:\.|node_modules(?:\/|$))/.test(path) || exclude.some((folder) => isUnder(path, folder));
}

/** Lists the pages at or below a path without opening any. Symbolic links are not followed. */
export function scan(vault: Vault, under: string, onFolder?: (folder: string) => void): Scan {
  const found: Scan = { stamps: new Map(), unreadable: [] };
  const visit = (path: string, isFolder: boolean): void => {
    if (isIgnored(vault, path)) return;
    try {
      if (isFolder) {
        onFolder?.(path);
        for (const entry of readdirSync(fileOf(vault, path), { withFileTypes: true }))
          visit(path ? `${path}/${entry.name}` : entry.name, entry.isDirectory());
      } else if (/\.md$/i.test(path)) {
        const stats = lstatSync(vault.root + sep + path);
        if (stats.isFile()) found.stamps.set(path, stampFrom(stats));
      }
    } catch (error) {
      if (path === "" || !isMissing(error)) found.unreadable.push(path);
    }
  };
  visit(under, under === "" || statOf(fileOf(vault, under))?.isDirectory() === true);
  return found;
}

export interface PageFile {
  bytes: Buffer;
  stamp: string;
  time: number;
}

export function readPageFile(vault: Vault, path: string): PageFile | undefined {
  const file = fileOf(vault, path);
  const stats = statOf(file);
  if (!stats?.isFile()) return undefined;
  if (stats.size > LARGEST_PAGE) {
    throw new HaimaError(
      "FILE_TOO_LARGE",
      say`${path} is over ${LARGEST_PAGE / 2 ** 20} MiB.`,
      "Split it, or mine it.",
    );
  }
  return { stamp: stampFrom(stats), time: stats.mtimeMs, bytes: readFileSync(file) };
}

export function isWritable(vault: Vault | undefined, path: string): boolean {
  return vault !== undefined && !isIgnored(vault, path) && vault.writable.some((folder) => isUnder(path, folder));
}

/** Refuses a path that is not open for writing, or that a symbolic link would carry elsewhere. */
export function requireWritable(vault: Vault, path: string): void {
  const parts = path.split("/");
  if (!isWritable(vault, path)) {
    const next =
      vault.name === OCEAN
        ? say("Choose another name.")
        : say("A person can open a folder with `haima vault attach PATH --writable FOLDER`.");
    throw new HaimaError("FORBIDDEN", say`${path} in the vault ${vault.name} is read-only.`, next);
  }
  if (parts.some((_, at) => statOf(fileOf(vault, parts.slice(0, at + 1).join("/")))?.isSymbolicLink())) {
    throw new HaimaError("FORBIDDEN", say`${path} lies behind a symbolic link.`, "Choose another name.");
  }
}

/** Whole or not at all. Null deletes. */
export async function writePageFile(vault: Vault, path: string, text: string | null): Promise<void> {
  const { default: writeFile } = await import("write-file-atomic");
  const file = fileOf(vault, path);
  await retryWhileHeld(() => {
    if (text === null) return rmSync(file, { force: true });
    mkdirSync(dirname(file), { recursive: true });
    writeFile.sync(file, text);
  }).catch((error) => {
    const next = say("Check the free space and the permissions of its folder.");
    throw new HaimaError("STORE_UNAVAILABLE", say`Cannot write ${file}: ${messageOf(error)}.`, next);
  });
}
