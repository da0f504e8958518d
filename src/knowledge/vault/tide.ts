import { cutFrontMatter, withFenceClosed, withoutCode } from "./markdown.ts";

export interface TimelineEntry {
  date: string;
  /** With its indented details. */
  text: string;
}

/** `head + truth + timeline` is the whole page. */
export interface Tide {
  /** The front matter and the title. */
  head: string;
  truth: string;
  /** From the separator on. Empty when there is none. */
  timeline: string;
  entries: (TimelineEntry & { start: number })[];
}

const MARKER = /^[ \t]*(?:<!--[ \t]*timeline[ \t]*-->|---[ \t]*timeline[ \t]*---)[ \t]*$/im;
const HEADING = String.raw`##[ \t]+(?:timeline|history|時間[軸線]|时间[轴线])[ \t]*$`;
const RULED_HEADING = new RegExp(String.raw`^---[ \t]*\r?\n\s{0,100}${HEADING}`, "im");
const BARE_HEADING = new RegExp(`^${HEADING}`, "im");
const ENTRY =
  /^(?:[-*][ \t]+|###[ \t]+)(?:\*\*)?(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?(?:\*\*)?(?![\d*])[ \t]*[||—–::-]?/gm;
const AS_OF = /^\*As of (\d{4}-\d\d-\d\d), by .*\*[ \t]*$/m;

/** A heading alone is not enough, since an ordinary note may have a history too. */
function separatorIn(prose: string): number {
  const marked = MARKER.exec(prose);
  if (marked) return marked.index;
  const ruled = RULED_HEADING.exec(prose);
  const heading = ruled ?? BARE_HEADING.exec(prose);
  const below = heading ? prose.slice(heading.index + heading[0].length).split("\n") : [];
  const lines = below.filter((line) => /^\S/.test(line));
  const entries = lines.filter((line) => line.search(ENTRY) === 0).length;
  const isTimeline = ruled
    ? (entries > 0 || lines.length === 0) && !lines.some((line) => /^##? /.test(line))
    : entries > 0 && entries === lines.length;
  return isTimeline ? heading!.index : prose.length;
}

export function parseTide(text: string): Tide {
  const { head, body } = cutFrontMatter(text);
  const { prose } = withoutCode(body);
  const end = separatorIn(prose);
  const title = /^\s*# .*(?:\r?\n|$)/.exec(body.slice(0, end))?.[0] ?? "";
  const timeline = body.slice(end);
  const found = [...prose.slice(end).matchAll(ENTRY)];
  const entries = found.map(({ 0: opening, 1: year, 2: month, 3: day, index }, at) => ({
    date: `${year}-${month!.padStart(2, "0")}-${day!.padStart(2, "0")}`,
    text: timeline.slice(index + opening.trimEnd().length, found[at + 1]?.index).trim(),
    start: index,
  }));
  return { head: head + title, truth: body.slice(title.length, end), timeline, entries };
}

/** The current truth, apart from the line that dates it. */
export function currentTruth({ truth }: Tide): { truth: string; asOf: string | null } {
  return { truth: truth.replace(AS_OF, "").trim(), asOf: AS_OF.exec(truth)?.[1] ?? null };
}

function paragraphs(...parts: string[]): string {
  const present = parts.filter((part) => part.trim());
  return present.map((part, at) => (at < present.length - 1 ? `${part.trimEnd()}\n\n` : part)).join("");
}

/** Rewrites what is above the timeline. Nothing in `truth` can pass for the separator. */
export function withTruth(text: string, truth: string, date: string, agent: string): string {
  const { head, timeline } = parseTide(text);
  const harmless = [MARKER, BARE_HEADING].reduce(
    (rest, pattern) => rest.replace(new RegExp(pattern, "gim"), (line) => `\\${line.trimStart()}`),
    truth.trim(),
  );
  return paragraphs(head, `*As of ${date}, by ${agent}*`, withFenceClosed(`${harmless}\n`), timeline);
}

/** Newest first, unless the timeline already runs the other way. */
export function withEntry(text: string, { date, text: summary }: TimelineEntry): string {
  const { head, truth, timeline, entries } = parseTide(text);
  const line = `- **${date}** | ${withFenceClosed(summary.trim())
    .trimEnd()
    .replace(/\n(?=.)/g, "\n  ")}\n`;
  if (!timeline) return paragraphs(withFenceClosed(head + truth), "<!-- timeline -->", "## Timeline", line);
  if (entries.length === 0) return paragraphs(withFenceClosed(text), line);
  const isOldestFirst = entries[0]!.date < entries.at(-1)!.date;
  const next = entries.find((entry) => (isOldestFirst ? entry.date > date : entry.date <= date));
  if (next) return head + truth + timeline.slice(0, next.start) + line + timeline.slice(next.start);
  return `${withFenceClosed(text)}${text.endsWith("\n") ? "" : "\n"}${line}`;
}

export function keepsTimeline(before: string, after: string): boolean {
  const keys = (text: string): string[] => parseTide(text).entries.map((entry) => `${entry.date} ${entry.text}`);
  const kept = new Set(keys(after));
  return keys(before).every((key) => kept.has(key));
}
