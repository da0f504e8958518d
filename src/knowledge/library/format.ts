import { groupBy } from "../../base/group-by.ts";
import { dayOf } from "../../base/text/time.ts";
import { TIERS } from "../../store/settings/sections/tiers.ts";
import { CAPS, type Entry, NOTES_CAP, type Tier } from "./entry.ts";

export const PAGE_NAMES: Record<Tier, string> = {
  principles: "PRINCIPLES.md",
  user: "USER.md",
  agent: "AGENT.md",
  memory: "MEMORY.md",
};

export const TITLES: Record<Tier, string> = {
  principles: "Principles",
  user: "About the user",
  agent: "How to work",
  memory: "Learnt",
};

/** In the units of `widthOf`. */
export const WIDEST = { topic: 12, gist: 30, text: 120 };

export const NOTES_BY_TAG: Record<string, string> = {
  env: "env",
  tool: "tools",
  flow: "flows",
  lesson: "lessons",
  decision: "decisions",
};
const DENSE = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/gu;
const LETTERS_TO_A_CHARACTER = 3;
const SOURCES_SHOWN = 3;

/** What the caps count: characters other than whitespace. */
export function sizeOf(text: string): number {
  return [...text.replace(/\s/g, "")].length;
}

/** The length of a line's parts, where three letters say about as much as one CJK character. */
export function widthOf(text: string): number {
  const dense = text.match(DENSE)?.length ?? 0;
  return dense + (sizeOf(text) - dense) / LETTERS_TO_A_CHARACTER;
}

/** The text, or its opening words and an ellipsis. */
export function shorten(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = "";
  for (const [piece] of text.matchAll(/[\p{sc=Latin}\d_.'’-]{1,30}|[\s\S]/gu)) {
    if (widthOf(`${kept}${piece}…`) > width) break;
    kept += piece;
  }
  return `${kept.trimEnd()}…`;
}

export function notesPageOf({ tier, tag }: Pick<Entry, "tier" | "tag">): string {
  return `notes/${tier === "memory" ? NOTES_BY_TAG[tag] : tier}.md`;
}

export function pointerOf(entry: Entry): string {
  return `${notesPageOf(entry)} §${entry.topic}`;
}

/** The newest memory that it rests on. */
export function sourceOf({ sources }: Entry): string {
  return sources.findLast(({ basis }) => basis)!.memory;
}

export function experiencesOf({ sources }: Pick<Entry, "sources">): number {
  return new Set(sources.map(({ occasion }) => occasion)).size;
}

function lineOf(entry: Entry): string {
  if (entry.tier === "principles") return `${entry.text} ← ${pointerOf(entry)}`;
  return `[${entry.tag}] ${entry.topic} · ${entry.gist} → ${pointerOf(entry)}`;
}

export function indexLineOf(entry: Entry): string {
  return `- ${lineOf(entry)} (${sourceOf(entry)})`;
}

export function noteLineOf(entry: Entry, timeZone: string): string {
  const cited = entry.sources.slice(-SOURCES_SHOWN).map(({ memory, time }) => `${memory} ${dayOf(time, timeZone)}`);
  return `- ${entry.state === "held" ? "(unreviewed) " : ""}${entry.text} (${cited.join(", ")})`;
}

export function indexPage(tier: Tier, entries: Entry[]): string {
  return `# ${TITLES[tier]}\n\n${entries.map((entry) => `${indexLineOf(entry)}\n`).join("")}`;
}

export function notesPage(entries: Entry[], timeZone: string): string {
  const topics = [...new Set(entries.map(({ topic }) => topic))].sort();
  const lines = (topic: string): string[] =>
    entries.filter((entry) => entry.topic === topic).map((entry) => `${noteLineOf(entry, timeZone)}\n`);
  return topics.map((topic) => `## ${topic}\n\n${lines(topic).join("")}`).join("\n");
}

/** The most confirmed first, then the surest to within a tenth, then the newest. */
export function byWorth(a: Entry, b: Entry): number {
  const sureness = ({ strength }: Entry): number => Math.min(9, Math.floor(10 * (strength ?? 1)));
  return experiencesOf(b) - experiencesOf(a) || sureness(b) - sureness(a) || b.time - a.time || (a.id < b.id ? -1 : 1);
}

/** The entries that have a line in a page, by their worth, and never more than its cap allows. */
export function indexed(tier: Tier, entries: Entry[]): Entry[] {
  let room = CAPS[tier] - sizeOf(indexPage(tier, []));
  return entries
    .filter((entry) => entry.tier === tier && entry.state === "indexed")
    .sort(byWorth)
    .filter((entry) => {
      room -= sizeOf(indexLineOf(entry));
      return room >= 0;
    });
}

export interface LibraryPage {
  path: string;
  text: string;
  cap: number;
  /** The id of the entry behind each line. */
  lines: Map<string, string>;
}

/** The four indexes and the notes, for the entries of one project or the global ones. */
export function pagesOf(entries: Entry[], timeZone: string): LibraryPage[] {
  const indexes = TIERS.map((tier) => {
    const shown = indexed(tier, entries);
    const lines = new Map(shown.map((entry) => [indexLineOf(entry), entry.id]));
    return { path: PAGE_NAMES[tier], text: indexPage(tier, shown), cap: CAPS[tier], lines };
  });
  const notes = [...groupBy(entries, notesPageOf)].map(([path, own]) => {
    const lines = new Map(own.map((entry) => [noteLineOf(entry, timeZone), entry.id]));
    return { path, text: notesPage(own, timeZone), cap: NOTES_CAP, lines };
  });
  return [...indexes, ...notes];
}
