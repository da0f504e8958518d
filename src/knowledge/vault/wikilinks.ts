import { posix } from "node:path";
import { withoutCode } from "./markdown.ts";
import { withoutExtension } from "./names.ts";

export interface Reference {
  /** Empty for a place in the same page. */
  target: string;
  /** A heading, or `^block`. */
  anchor?: string;
  label?: string;
}

export interface Wikilink extends Reference {
  isEmbed: boolean;
  start: number;
  end: number;
}

const LINK =
  /(?<!\\)(!?)(?:\[\[([^[\]\n]{1,1000})\]\]|\[([^[\]\n]{0,500})\]\((?:<([^<>\n]{1,1000})>|([^()\s]{1,1000}))\))/g;
const ATTACHMENT =
  /\.(?:png|jpe?g|gif|bmp|svg|webp|avif|heic|mp[34]|wav|m4a|og[gv]|flac|webm|mov|mkv|pdf|canvas|base|excalidraw|docx?|xlsx?|pptx?|csv|zip)$/i;

/** `page#heading|label`, with or without its brackets. In a table the bar is written `\|`. */
export function parseReference(text: string): Reference {
  const [place = "", ...labels] = text.replace(/^!?\[\[(.*)\]\]$/s, "$1").split(/\\?\|/);
  const [target = "", ...anchors] = place.split("#");
  const anchor = anchors.join("#").trim();
  const label = labels.join("|").trim();
  return { target: withoutExtension(target.trim()), ...(anchor && { anchor }), ...(label && { label }) };
}

function markdownReference(label: string, address: string): Reference | undefined {
  if (/^[a-z][a-z\d+.-]*:|^\/\//i.test(address) || !/\.md(?:#|$)/i.test(address)) return undefined;
  try {
    return parseReference(`${decodeURIComponent(address)}|${label}`);
  } catch {
    return parseReference(`${address}|${label}`);
  }
}

/** Links to pages, in either of Obsidian's spellings. Those in code, and those to attachments, are left out. */
export function linksOf(text: string): Wikilink[] {
  return [...withoutCode(text).prose.matchAll(LINK)].flatMap(
    ({ 0: whole, 1: bang, 2: inner, index: start, ...groups }) => {
      const end = start + whole.length;
      const reference = inner
        ? parseReference(text.slice(start, end))
        : markdownReference(groups[3]!, groups[4] ?? groups[5]!);
      if (!reference || !(reference.target || reference.anchor) || ATTACHMENT.test(reference.target)) return [];
      return { ...reference, isEmbed: bang === "!", start, end };
    },
  );
}

/** The files other than pages that wikilinks and embeds name. */
export function attachmentsOf(text: string): string[] {
  const targets = [...withoutCode(text).prose.matchAll(LINK)].flatMap(({ 0: whole, 2: inner, index }) =>
    inner ? parseReference(text.slice(index, index + whole.length)).target : [],
  );
  return [...new Set(targets.filter((target) => ATTACHMENT.test(target)))];
}

export function isRelative(target: string): boolean {
  return /^\.\.?\//.test(target);
}

/** With other targets for some of its links. Their headings, labels and spelling stay. */
export function relinked(text: string, targets: Record<string, string>): string {
  let [result, from] = ["", 0];
  for (const { target, start, end } of linksOf(text).filter((link) => Object.hasOwn(targets, link.target))) {
    const link = text.slice(start, end);
    const address = `${targets[target]}.md`;
    const changed = link.endsWith("]]")
      ? link.replace(/(?<=\[\[)[^#|\]]*?(?=\\?\||#|\]\])/, () => targets[target]!)
      : link.replace(/(?<=\]\()(<?).*?\.md(?=[#>)])/i, (_old, angle) =>
          angle
            ? `<${address}`
            : address.replace(/[%()\s]/g, (char) =>
                /\s/.test(char) ? encodeURI(char) : `%${char.charCodeAt(0).toString(16)}`,
              ),
        );
    [result, from] = [result + text.slice(from, start) + changed, end];
  }
  return result + text.slice(from);
}

/** `../a` and `/a` as paths from the top of the vault. */
export function absoluteTarget(target: string, fromPath: string): string {
  return isRelative(target) ? posix.join(posix.dirname(fromPath), target) : target.replace(/^\//, "");
}
