import { dayOf } from "../../base/text/time.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type Entry, IN_NOTES, type Tier } from "./entry.ts";
import { indexed, sourceOf, TITLES } from "./format.ts";
import { listEntries } from "./sql.ts";

export interface LibraryTier {
  name: Tier;
  title: string;
  /** The project's own first. `source` is the memory that a line rests on, and `about` when it was last said. */
  lines: { id: string; text: string; source: string; about: string; time: number }[];
}

/** What wake-up injects of the library: the global pages and one project's, in the configured order. */
export async function libraryTiers(context: Context, project: string | null | undefined): Promise<LibraryTier[]> {
  const projects = project ? [project, null] : [null];
  const entries = await listEntries(context.db, context.caller, { projects, states: IN_NOTES });
  const dateOf = ({ time }: Entry): string => dayOf(time, context.config.time_zone);
  const isDisputed = ({ disputedBy }: Entry): boolean => entries.some(({ id }) => id === disputedBy);

  /** Both sides of a conflict are marked. A held side is only pointed to, since nothing unsure is injected. */
  const lineOf = (entry: Entry): LibraryTier["lines"][number] => {
    const rival = entries.find(({ id, disputedBy }) => id === entry.disputedBy || disputedBy === entry.id);
    const mark = isDisputed(entry) || rival?.state === "indexed" ? rival : undefined;
    const about = mark ? `${dateOf(entry)}, conflicts with ${mark.id} of ${dateOf(mark)}` : dateOf(entry);
    const text = mark ? `Unsettled, ask the user: ${entry.text}` : entry.text;
    return { id: entry.id, text, source: sourceOf(entry), about, time: entry.time };
  };
  const linesOf = (tier: Tier): LibraryTier["lines"] =>
    projects
      .flatMap((scope) =>
        indexed(
          tier,
          entries.filter((entry) => entry.project === scope),
        ),
      )
      .map(lineOf);
  return [...new Set(context.config.library.tiers)]
    .map((name) => ({ name, title: TITLES[name], lines: linesOf(name) }))
    .filter(({ lines }) => lines.length > 0);
}
