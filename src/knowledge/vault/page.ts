import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import type { Memory } from "../../memory/memories/memory.ts";

/** The name of haima's own vault, wherever its folder is. */
export const OCEAN = "Ocean";

export const PAGE_TYPES = ["note", "pearl", "chart", "research", "tide", "skill", "proposal", "archive"] as const;
export type PageType = (typeof PAGE_TYPES)[number];

export interface PagePlace {
  vault: string;
  /** From the vault's folder, with `/` and `.md`. */
  path: string;
}

/** A page's indexed copy. Its `origin` is the page's id, which stays through edits and moves. */
export interface Page extends Memory, PagePlace {
  type: PageType;
}

/** What `get` and `write_page` accept: `Pearl/cache`, or `Notes:work/cache` in an attached vault. */
export function pageName({ vault, path }: PagePlace): string {
  return `${vault === OCEAN ? "" : `${vault}:`}${path.replace(/\.md$/i, "")}`;
}

/** What a purged page leaves. A page of the same name that was made after the purge is another page. */
export function pathDigest(path: string): string {
  return derivedId("", "page", path.normalize("NFC"));
}

/** A page of haima's own vault, as it travels. */
export interface TravellingPage {
  path: string;
  createdAt: number;
  /** The digests of its earlier texts, by which a store that holds one of them knows that it is behind. */
  earlier: string[];
  /** Null when it was deleted. */
  text: string | null;
  /** Only sync carries a forgotten page. */
  forgotten?: boolean | null;
}

export function skillsAreClosed(): HaimaError {
  return new HaimaError("FORBIDDEN", "Only a person may change skills.", 'Propose one with type "skill".');
}

/** Of a page's text, whatever its line ends. */
export function digestOf(text: string): string {
  return derivedId("", text.replaceAll("\r\n", "\n"));
}

/** The path of the page that a conflict copy was kept beside. Any other path stays as it is. */
export function pathBeforeConflict(path: string): string {
  return path.replace(/(?: \(conflict \w{6}\))+(?=\.md$)/, "");
}
