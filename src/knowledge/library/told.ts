import { dayOf } from "../../base/text/time.ts";
import { PERSON } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type Entry, type EntryState, IN_NOTES, STANDING, type Tier } from "./entry.ts";
import { indexed, sourceOf, TITLES } from "./format.ts";
import { holdsFor, isPersona, peopleOf } from "./people.ts";
import { listEntries } from "./sql.ts";

/** `source` is the memory that a line rests on, and `about` when it was last said. */
export interface EntryLine {
  id: string;
  text: string;
  source: string;
  about: string;
  time: number;
}

export interface LibraryTier {
  name: Tier;
  title: string;
  /** The project's own first. */
  lines: EntryLine[];
}

/** One project's entries and the global ones, without the personas of other people. */
async function entriesFor(
  { db, caller, config }: Context,
  projects: (string | null)[] | undefined,
  states: EntryState[],
): Promise<Entry[]> {
  const entries = await listEntries(db, caller, { projects, states });
  if (entries.length === 0) return entries;
  const personOf = await peopleOf(db, config);
  return entries.filter((entry) => (caller.isGuest ? !isPersona(entry) : holdsFor(entry, caller.agent, personOf)));
}

/** The entries in the pages. The owner, who looks after them, sees every person's. */
export function entriesInView(context: Context, projects: (string | null)[] | undefined): Promise<Entry[]> {
  const { db, caller } = context;
  const isKeeper = caller.access === "owner" && caller.agent === PERSON;
  return isKeeper ? listEntries(db, caller, { projects, states: IN_NOTES }) : entriesFor(context, projects, IN_NOTES);
}

/** Both sides of a conflict are marked. A held side is only pointed to, since nothing unsure is injected. */
function lineOf({ config }: Context, entry: Entry, entries: Entry[]): EntryLine {
  const dateOf = ({ time }: Entry): string => dayOf(time, config.time_zone);
  const rival =
    entries.find(({ id }) => id === entry.disputedBy) ??
    entries.find(({ disputedBy, state }) => disputedBy === entry.id && state === "indexed");
  const about = rival ? `${dateOf(entry)}, conflicts with ${rival.id} of ${dateOf(rival)}` : dateOf(entry);
  const text = rival ? `Unsettled, ask the user: ${entry.text}` : entry.text;
  return { id: entry.id, text, source: sourceOf(entry), about, time: entry.time };
}

/** Every entry that still holds and passed the gate, whether or not wake-up has room for it. */
export async function entriesToTell(context: Context, project: string | null | undefined): Promise<EntryLine[]> {
  const entries = await entriesFor(context, project ? [project, null] : [null], STANDING);
  return entries
    .filter(({ state, doubt }) => state !== "held" && !doubt)
    .map((entry) => lineOf(context, entry, entries));
}

/** What wake-up injects of the library: the global pages and one project's, in the configured order. */
export async function libraryTiers(context: Context, project: string | null | undefined): Promise<LibraryTier[]> {
  const projects = project ? [project, null] : [null];
  const entries = await entriesFor(context, projects, IN_NOTES);
  const linesOf = (tier: Tier): EntryLine[] =>
    projects
      .flatMap((scope) =>
        indexed(
          tier,
          entries.filter((entry) => entry.project === scope),
        ),
      )
      .map((entry) => lineOf(context, entry, entries));
  return [...new Set(context.config.library.tiers)]
    .map((name) => ({ name, title: TITLES[name], lines: linesOf(name) }))
    .filter(({ lines }) => lines.length > 0);
}
