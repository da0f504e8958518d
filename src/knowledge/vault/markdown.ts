import { fencedLines } from "../../base/text/fences.ts";
import { fold } from "../../base/text/fold.ts";

const CODE_SPAN = /(?<!`)(`{1,3})(?!`).{1,1000}?(?<!`)\1(?!`)/g;
const FRONT_MATTER = /^---[ \t]*\r?\n((?:[^\n]*\n){0,2000}?)(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/;
const LONGEST_FRONT_MATTER = 100_000;

/** `head + body` is the whole text, and `yaml` is the head without its fences. */
export function cutFrontMatter(text: string): { head: string; yaml: string; body: string } {
  const [head = "", yaml = ""] = FRONT_MATTER.exec(text.slice(0, LONGEST_FRONT_MATTER)) ?? [];
  return { head, yaml, body: text.slice(head.length) };
}

function blanked(text: string): string {
  return " ".repeat(text.length);
}

/** The text with its code blanked out and every offset kept, and the fence that it leaves open. */
export function withoutCode(text: string): { prose: string; openFence: string | undefined } {
  const lines = [...fencedLines(text)];
  const last = lines.at(-1)?.block;
  const prose = lines.map(({ line, block }) => line.replace(block ? /[^\n]+/ : CODE_SPAN, blanked)).join("");
  return { prose, openFence: last?.isClosed === false ? last.mark : undefined };
}

/** With any open fence closed, so that it cannot swallow what is written after it. */
export function withFenceClosed(text: string): string {
  const { openFence } = withoutCode(text);
  return openFence ? `${text}${text.endsWith("\n") ? "" : "\n"}${openFence}\n` : text;
}

export function inlineTags(body: string): string[] {
  const found = withoutCode(body).prose.matchAll(/(?<=^|[\s,。、])#([\p{L}\p{M}\p{N}_/-]{1,100})/gu);
  return [...found].map(([, tag]) => tag!).filter((tag) => /[^\d/]/.test(tag));
}

export interface Heading {
  level: number;
  text: string;
  start: number;
}

export function headingsOf(text: string): Heading[] {
  return [...withoutCode(text).prose.matchAll(/^(#{1,6})[ \t].*/gm)].map(({ 0: line, 1: marks, index: start }) => ({
    level: marks!.length,
    text: text.slice(start + marks!.length, start + line.length).trim(),
    start,
  }));
}

/** Obsidian drops punctuation from the heading in a link. */
function anchorOf(heading: string): string {
  return fold(heading).replace(/[^\p{L}\p{N}]+/gu, "");
}

/** What `#heading`, `#outer#inner` or `#^block` points to. */
export function sectionOf(text: string, anchor: string): string | undefined {
  if (anchor.startsWith("^")) {
    const blocks = text
      .split(/(?<=\n)(?:\r?\n)+|(?<=\n)(?=[ \t]{0,40}(?:[-*+]|\d{1,9}\.) )/)
      .map((block) => block.trim());
    const at = blocks.findIndex((block) => block.endsWith(anchor) && !/\S/.test(block.at(-anchor.length - 1) ?? ""));
    // A table's or a quotation's id stands alone, below it.
    return blocks[at] === anchor ? blocks[at - 1] : blocks[at];
  }
  let section = text;
  for (const wanted of anchor.split("#")) {
    const headings = headingsOf(section);
    const at = headings.findIndex((heading) => anchorOf(heading.text) === anchorOf(wanted));
    if (at < 0) return undefined;
    const next = headings.slice(at + 1).find(({ level }) => level <= headings[at]!.level);
    section = section.slice(headings[at]!.start, next?.start);
  }
  return section;
}
