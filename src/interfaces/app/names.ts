import * as z from "zod";
import { fold } from "../../base/text/fold.ts";
import { oneLine } from "../../base/text/inert.ts";
import { aliasesOf } from "../../knowledge/facts/aliases.ts";
import { tallyEntities } from "../../knowledge/facts/sql.ts";
import { pageName } from "../../knowledge/vault/page.ts";
import { pageTitles } from "../../knowledge/vault/page-sql.ts";
import { tally } from "../../memory/memories/tallies.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import { listProjects } from "../../memory/projects/record.ts";
import { valuesInUse } from "../../store/records/values.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";

const MOST = 10_000;

/** `label` is another thing that it is called: a page's title, or an entity's alias. */
const Named = z.object({ name: z.string(), label: z.string().optional(), isolated: z.literal(true).optional() });
type Named = z.output<typeof Named>;

const SOURCES = {
  async entity(context, { project, text }) {
    const aliases = await aliasesOf(context);
    const entities = await tallyEntities(context.db, context.caller, { project });
    const asked = aliases.idOf(text);
    return entities.map(({ name }) => ({
      name: aliases.nameOf(name),
      label: aliases.idOf(name) === asked ? text : name,
    }));
  },
  async page({ db, caller }, { project, ids }) {
    const pages = await pageTitles(db, caller, { project, ids });
    if (ids) pages.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
    return pages.map((page) => ({ name: pageName(page), label: page.title ?? undefined }));
  },
  async project(context) {
    const isolated = (await listProjects(context.db)).flatMap((one) =>
      one.isolated && !one.mergedInto ? one.name : [],
    );
    const names = new Set([
      ...(await valuesInUse(context, "project")),
      ...(context.caller.access === "owner" && !context.caller.projects ? isolated : []),
    ]);
    return [...names].sort().map((name) => ({ name, ...(isolated.includes(name) && { isolated: true as const }) }));
  },
  agent: async (context) => (await valuesInUse(context, "agent")).map((name) => ({ name })),
  topic: async ({ db, caller }, { project }) =>
    (await tally(db, caller, { project }, "topic", MOST)).map(({ name }) => ({ name: name! })),
} satisfies Record<
  string,
  (context: Context, asked: { project?: string; text: string; ids?: string[] }) => Promise<Named[]>
>;

/** 0 for the whole name, 1 for its start, 2 for any part, and 3 for no match. */
function distanceOf({ name, label = name }: Named, text: string): number {
  const own = [fold(name), fold(label)];
  if (own.includes(text)) return 0;
  if (own.some((one) => one.startsWith(text))) return 1;
  return own.some((one) => one.includes(text)) ? 2 : 3;
}

export const names = defineOperation({
  summary: "Complete the name of an entity, page, project, agent or topic",
  internal: true,
  access: "read",
  input: z.strictObject({
    of: z.enum(Object.keys(SOURCES) as (keyof typeof SOURCES)[]).describe("What is named"),
    text: Label.optional().describe("Any part of the name, in either script"),
    ids: z.array(Label).max(1_000).optional().describe("Only the pages with these ids, in this order"),
    project: Label.optional().describe("Only the entities, pages or topics of this project"),
    limit: z.int().min(1).max(MOST).default(20).describe("Most names"),
  }),
  output: z.object({ names: z.array(Named).describe("The closest first"), total: z.int() }),
  async run({ of, text = "", project, ids, limit }, context) {
    const all: Named[] = await SOURCES[of](context, { project: await projectToRead(context, project), text, ids });
    const wanted = fold(text);
    const ranked = all.map((named) => ({ named, distance: distanceOf(named, wanted) }));
    const found = new Map<string, Named>();
    for (const { named, distance } of ranked.sort((a, b) => a.distance - b.distance))
      if (distance < 3 && !found.has(named.name)) found.set(named.name, named);
    return { names: [...found.values()].slice(0, limit), total: found.size };
  },
  render: (output) => output.names.map(({ name }) => oneLine(name)).join("\n") || "No such name.",
});
