import type { Context } from "../runtime/context.ts";
import type { Tier } from "./entry.ts";
import { indexed, lineOf, sourceOf, TITLES } from "./format.ts";
import { listEntries } from "./sql.ts";

export interface LibraryTier {
  name: Tier;
  title: string;
  /** The project's own first. `source` is the memory that a line rests on. */
  lines: { id: string; text: string; source: string; time: number }[];
}

/** What wake-up injects of the library: the global pages and one project's, in the configured order. */
export async function libraryTiers(context: Context, project: string | null | undefined): Promise<LibraryTier[]> {
  const projects = project ? [project, null] : [null];
  const entries = await listEntries(context.db, context.caller, { projects, states: ["indexed"] });
  const linesOf = (tier: Tier): LibraryTier["lines"] =>
    projects
      .flatMap((scope) =>
        indexed(
          tier,
          entries.filter((entry) => entry.project === scope),
        ),
      )
      .map((entry) => ({ id: entry.id, text: lineOf(entry), source: sourceOf(entry), time: entry.time }));
  return [...new Set(context.config.library.tiers)]
    .map((name) => ({ name, title: TITLES[name], lines: linesOf(name) }))
    .filter(({ lines }) => lines.length > 0);
}
