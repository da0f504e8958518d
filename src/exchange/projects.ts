import * as z from "zod";
import { projectToWrite } from "../projects/names.ts";
import { listProjects, patchProject } from "../projects/sql.ts";
import type { Context } from "../runtime/context.ts";
import { defineSection, Key } from "./section.ts";

/** What each project that records name is called here, after any merge. */
export async function projectsHere(
  context: Context,
  names: (string | null | undefined)[],
): Promise<(name: string | null | undefined) => string | null> {
  const nowhere = { ...context, caller: { ...context.caller, place: {} } };
  const here = new Map<string | null, string | null>();
  for (const name of new Set(names)) here.set(name ?? null, await projectToWrite(nowhere, name ?? null));
  return (name) => here.get(name ?? null)!;
}

/** Only projects with a setting. The others come into being with their memories. */
export const projects = defineSection({
  type: "project",
  schema: z.object({ name: Key, isolated: z.boolean().default(false), merged_into: Key.nullish() }),
  async page({ db }, { viewer, project }) {
    const wanted = project
      ? [project]
      : (viewer.projects ?? (viewer.access === "owner" ? undefined : [viewer.place.project]));
    const records = (await listProjects(db))
      .filter(({ isolated, mergedInto }) => isolated || mergedInto)
      .filter(({ name, mergedInto }) => !wanted || wanted.includes(mergedInto ?? name))
      .map(({ name, isolated, mergedInto }) => ({ name, isolated, merged_into: mergedInto }));
    return { records };
  },
  merge: (context, records, { dryRun }) =>
    context.db.write(async (tx) => {
      const stored = new Map((await listProjects(tx)).map((project) => [project.name, project]));
      const counts = { added: 0, unchanged: 0, updated: 0 };
      for (const { name, isolated, merged_into } of records) {
        const known = stored.get(name);
        // An import never opens an isolated project, nor turns a name that is in use here into an alias.
        const outcome = !known ? "added" : isolated && !known.isolated ? "updated" : "unchanged";
        counts[outcome]++;
        if (dryRun || outcome === "unchanged") continue;
        await patchProject(tx, name, { isolated, mergedInto: known ? known.mergedInto : (merged_into ?? null) });
      }
      return counts;
    }),
});
