import { groupBy } from "../../base/group-by.ts";
import { TIERS } from "../../store/settings/sections/tiers.ts";
import { CAPS, type Entry, type EntryState, NOTES_CAP } from "./entry.ts";
import { experiencesOf, indexLineOf, indexPage, noteLineOf, notesPage, notesPageOf, sizeOf } from "./format.ts";

/** Shares of a cap: a page this full is reorganised, down to the second; an entry comes back only below the third. */
export const FULL = 0.85;
const ROOMY = 0.7;
const ROOM_TO_RETURN = 0.8;

export interface Ageing {
  now: number;
  /** How long an entry of MEMORY.md may go unrecalled. */
  lifetime: number;
  /** When it, or one of its sources, was last given to an agent that asked. */
  recalledAt(entry: Entry): number;
}

export interface Move {
  entry: Entry;
  state: EntryState;
}

/** When the entry falls due for demotion. Lessons, people's own lines and repeated ones last longer than details. */
function dueAt(entry: Entry, { lifetime, recalledAt }: Ageing): number {
  const lives = experiencesOf(entry) + Number(entry.tag === "lesson") + Number(entry.origin === "person");
  return Math.max(entry.touched, recalledAt(entry)) + lives * lifetime;
}

/** The moves that keep one project's pages, or the global ones, inside their caps. Applied, they leave nothing to move. */
export function reorganise(entries: Entry[], ageing: Ageing): Move[] {
  const states = new Map(entries.map((entry) => [entry, entry.state]));
  const worths = new Map(
    entries.map((entry) => [entry, dueAt(entry, ageing) + (entry.strength ?? 1) * ageing.lifetime]),
  );
  const weakestFirst = entries.toSorted((a, b) => worths.get(a)! - worths.get(b)! || a.time - b.time);
  const having = (state: EntryState, among: Entry[]): Entry[] => among.filter((entry) => states.get(entry) === state);

  for (const tier of TIERS) {
    const own = weakestFirst.filter((entry) => entry.tier === tier);
    // Personas and principles are read at each wake-up, which no count sees.
    if (tier === "memory")
      for (const entry of having("indexed", own)) if (dueAt(entry, ageing) < ageing.now) states.set(entry, "demoted");
    const lines = having("indexed", own);
    let size = sizeOf(indexPage(tier, lines));
    if (size >= CAPS[tier] * FULL) {
      // Lines that point to one section go first, since the strongest of them still leads to the rest.
      const sections = groupBy(lines, (entry) => `${notesPageOf(entry)} ${entry.topic}`);
      const covered = new Set([...sections.values()].flatMap((section) => section.slice(0, -1)));
      for (const entry of lines.toSorted((a, b) => Number(covered.has(b)) - Number(covered.has(a)))) {
        if (size <= CAPS[tier] * ROOMY) break;
        states.set(entry, "demoted");
        size -= sizeOf(indexLineOf(entry));
      }
    }
    const isPrinciple = (text: string): boolean => having("indexed", entries).some((other) => other.text === text);
    for (const entry of own.toReversed()) {
      if (entry.state !== "demoted" || ageing.recalledAt(entry) <= entry.touched || isPrinciple(entry.text)) continue;
      if (size + sizeOf(indexLineOf(entry)) > CAPS[tier] * ROOM_TO_RETURN) continue;
      states.set(entry, "indexed");
      size += sizeOf(indexLineOf(entry));
    }
  }

  for (const notes of groupBy(weakestFirst, notesPageOf).values()) {
    let size = sizeOf(notesPage(notes, "UTC"));
    if (size < NOTES_CAP * FULL) continue;
    for (const entry of (["held", "demoted", "indexed"] as const).flatMap((state) => having(state, notes))) {
      if (size <= NOTES_CAP * ROOMY) break;
      states.set(entry, "archived");
      size -= sizeOf(noteLineOf(entry, "UTC"));
    }
  }
  return [...states].filter(([entry, state]) => entry.state !== state).map(([entry, state]) => ({ entry, state }));
}
