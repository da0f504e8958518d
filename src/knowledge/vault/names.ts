import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { fold } from "../../base/text/fold.ts";
import { OCEAN, type PagePlace } from "./page.ts";

const LONGEST_NAME_BYTES = 200;
const LONGEST_KEY = 300;
const MOST_FOLDERS = 20;

export function withoutExtension(path: string): string {
  return path.replace(/\.md$/i, "");
}

export function titleOf(path: string): string {
  return withoutExtension(path.slice(path.lastIndexOf("/") + 1));
}

/** What a name, alias or link is looked up by: its last part, whatever its case, width or script. */
export function keyOf(name: string): string {
  return fold(titleOf(name).trim()).slice(0, LONGEST_KEY).toWellFormed();
}

/** Valid on every system and in a wikilink. A name that had to change gets a suffix, so that two never become one. */
export function safeName(name: string): string {
  const given = name.normalize("NFC").trim();
  const safe = given
    .replace(/[<>:"/\\|?*#^[\]\p{Cc}]|^\.|\.$/gu, "-")
    .replace(/^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))/i, "_");
  if (safe === given && Buffer.byteLength(safe) <= LONGEST_NAME_BYTES) return safe;
  const characters = [...safe].slice(0, LONGEST_NAME_BYTES);
  const suffix = `-${derivedId("", given).slice(0, 6)}`;
  while (Buffer.byteLength(characters.join("") + suffix) > LONGEST_NAME_BYTES) characters.pop();
  return characters.join("") + suffix;
}

/** The parts of a path as a caller typed it, refusing any that could lead out of the vault. */
export function partsOf(name: string): string[] {
  const parts = withoutExtension(name.trim())
    .split(/[/\\]/)
    .map((part) => part.trim());
  if (/^(?:~|[a-z]:)[/\\]/i.test(name) || parts.length > MOST_FOLDERS || parts.some((part) => /^(?:\.|$)/.test(part))) {
    throw new HaimaError(
      "INVALID_INPUT",
      say`"${name.slice(0, 200)}" is not a page's name.`,
      "Use a title, or a path inside the vault such as Pearl/caching. No part may be empty or begin with a dot.",
    );
  }
  return parts;
}

export function pathOf(parts: string[]): string {
  return `${parts.map(safeName).join("/")}.md`;
}

export function projectFolder(project: string): string {
  return safeName(project.replace(/^(?:[a-z]:)?[/\\]+/i, "").replace(/[/\\]+/g, "_") || "_");
}

/** How closely a name fits a page: 3 for its whole path, 2 for its end, 1 for an alias or title, 0 for not at all. */
function fitOf(name: string, { vault, path }: PagePlace): number {
  const wanted = fold(withoutExtension(name));
  const own = fold(withoutExtension(path));
  const exact = withoutExtension(path).normalize("NFC").endsWith(withoutExtension(name).normalize("NFC")) ? 0.5 : 0;
  if ([own, `${fold(vault)}:${own}`, `${fold(vault)}/${own}`].includes(wanted)) return 3 + exact;
  if (own.endsWith(`/${wanted}`)) return 2 + exact;
  return 0;
}

export interface Named extends PagePlace {
  project: string | null;
  title: string | null;
  context: Record<string, unknown> | null;
}

export function aliasesOf(page: Named): string[] {
  return (page.context?.aliases as string[] | undefined) ?? [];
}

export interface Standpoint extends Partial<PagePlace> {
  project?: string | null;
}

/** The keys under which a name may be found: `Notes:cache` is a title, or a page at the top of a vault. */
export function keysFor(name: string): string[] {
  return [...new Set([keyOf(name), keyOf(name.slice(name.indexOf(":") + 1))])];
}

/** The pages that a name may mean, best first: as in Obsidian, the nearer and the shorter path. */
export function rankPages<Page extends Named>(name: string, pages: Page[], from: Standpoint): Page[] {
  const folder = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);
  const wanted = fold(name);
  const scored = pages.map((page) => {
    const fit = fitOf(name, page) || Number([page.title ?? "", ...aliasesOf(page)].some((one) => fold(one) === wanted));
    const isSameVault = page.vault === (from.vault ?? OCEAN);
    const isSibling = from.path !== undefined && isSameVault && folder(page.path) === folder(from.path);
    const isSameProject = page.project === (from.project ?? null);
    const score = (from.vault && isSameVault ? 10 : 0) + fit + (isSibling ? 0.2 : 0) + (isSameProject ? 0.1 : 0);
    return { page, fit, score: score + (isSameVault ? 0.01 : 0) };
  });
  return scored
    .filter(({ fit }) => fit > 0)
    .sort((a, b) => b.score - a.score || a.page.path.length - b.page.path.length)
    .map(({ page }) => page);
}

export function isWholePath(name: string, page: PagePlace): boolean {
  return fitOf(name, page) >= 3;
}
