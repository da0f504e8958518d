import { splitFrontMatter } from "../front-matter.ts";
import { withFenceClosed } from "../markdown.ts";
import type { Page } from "../page.ts";
import { parseTide } from "../tide.ts";
import { contentOf, type Finding } from "./finding.ts";

const PEARL_WORDS = { least: 100, most: 300 };
const CHARACTERS_A_WORD = 1.6;

function wordsIn(text: string): number {
  const unspaced = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]/gu;
  const words = text.replace(unspaced, " ").match(/[\p{L}\p{N}]\S*/gu) ?? [];
  return Math.round(words.length + (text.match(unspaced)?.length ?? 0) / CHARACTERS_A_WORD);
}

/** The usual cause is a value with a colon or a bracket in it, which wants quotes. */
function requoted(head: string): string | undefined {
  const mended = head.replace(/^([^\s:#-][^:\n]*): +(.*\S)/gm, (line, key: string, value: string) =>
    splitFrontMatter(`---\n${line}\n---\n`).error ? `${key}: ${JSON.stringify(value)}` : line,
  );
  return splitFrontMatter(mended).error ? undefined : mended;
}

export function findBadFormat(page: Page): Finding[] {
  const { text, type } = page;
  const findings: Finding[] = [];
  const report = (at: number, message: string, end?: number, replacement?: string): void => {
    const fix = replacement === undefined ? undefined : { end: end!, text: replacement };
    findings.push({ rule: "format", page, at, message, fix });
  };
  const { head, body, error } = splitFrontMatter(text);
  const content = contentOf(body);
  const closing = withFenceClosed(text).slice(text.length);
  const words = type === "pearl" ? wordsIn(content) : 0;
  if (error) report(0, `The front matter is not valid YAML: ${error}.`, head.length, requoted(head));
  if (!head && /^---\n\S+:/.test(text)) report(0, "The front matter is never closed.");
  if (!content) report(0, "The page is empty.");
  if (closing) report(text.length, "A code fence is never closed.", text.length, closing);
  if (words > 0 && (words < PEARL_WORDS.least || words > PEARL_WORDS.most))
    report(0, `A pearl has ${PEARL_WORDS.least} to ${PEARL_WORDS.most} words, and this has ${words}.`);
  if (type !== "tide") return findings;
  const { truth, timeline, entries } = parseTide(text);
  const start = text.length - timeline.length;
  if (!truth.trim()) report(0, "The tide has no current truth.");
  if (entries.length === 0) report(start, "The tide has no timeline.");
  if (timeline && !timeline.startsWith("<!-- timeline -->")) {
    const separator = /^[^#\n].*\n?/.exec(timeline)?.[0] ?? "";
    const marker = `<!-- timeline -->\n${separator ? "" : "\n"}`;
    report(start, "The timeline should follow the line <!-- timeline -->.", start + separator.length, marker);
  }
  const dated = new Set(entries.map((entry) => entry.start));
  // Below a dated heading, bullets are its details.
  let isUnderHeading = false;
  for (const { 0: mark, index } of timeline.matchAll(/^(?:[-*]|###) /gm)) {
    if (dated.has(index)) isUnderHeading = mark === "### ";
    else if (!isUnderHeading) report(start + index, "A timeline entry has no date.");
  }
  return findings;
}
