import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { oneLine, quote } from "../../base/text/inert.ts";
import { plural } from "../../base/text/plural.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { parseWhen } from "../../store/runtime/when.ts";
import { LinksOutput, links } from "../links/operations.ts";
import { aliasesOf } from "./aliases.ts";
import { DIRECTIONS } from "./fact.ts";
import { FactOutput, factOutput, renderFact } from "./output.ts";
import { instant, queryFacts, spanToAsk } from "./query.ts";
import { Marks, marksOf, mergedNames } from "./review.ts";
import { type EntityTally, tallyEntities, tallyPredicates } from "./sql.ts";
import { boundOf } from "./validity.ts";

const LISTED = 20;

const Input = z.strictObject({
  entity: Label.optional().describe("A name, in any script or alias"),
  as_of: Label.optional().describe("A date; default now"),
  direction: z.enum(DIRECTIONS).default("both").describe("As subject or object"),
  hops: z.int().min(1).max(5).optional().describe("More adds neighbours"),
  view: z.enum(["timeline", "neighbours", "stats", "links"]).optional().describe("links: of an id or topic"),
  predicate: Label.optional().describe("Only this predicate"),
  project: Label.optional().describe("Only this project"),
  ids: z.array(Label).max(1_000).optional().describe("Only these facts"),
  memories: z.array(Label).max(1_000).optional().describe("Only those learnt from these memories"),
  review: z.boolean().optional().describe("Also mark conflicts, and list the entity's merged names"),
  limit: z.int().min(1).max(10_000).default(50).describe("Most facts"),
  offset: z.int().min(0).default(0).describe("Facts to pass over"),
});

const Stats = z.object({
  entities: z.int().describe("How many the facts name"),
  facts: z.int().describe("How many there are"),
  current: z.int().describe("Those that hold now"),
  ended: z.int().describe("Those that no longer do"),
  predicates: z
    .array(z.object({ predicate: z.string().describe("Its name"), count: z.int().describe("Facts that use it") }))
    .describe("The most used"),
  top_entities: z
    .array(z.object({ name: z.string().describe("The entity"), count: z.int().describe("Facts that name it") }))
    .describe("The most named"),
});

async function statsOf(context: Context, project: string | undefined): Promise<z.output<typeof Stats>> {
  const { db, caller, now } = context;
  const aliases = await aliasesOf(context);
  const predicates = await tallyPredicates(db, caller, { project }, now());
  const entities = new Map<string, Omit<EntityTally, "key">>();
  for (const { name, count } of await tallyEntities(db, caller, { project })) {
    const id = aliases.idOf(name);
    entities.set(id, { name: aliases.nameOf(name), count: count + (entities.get(id)?.count ?? 0) });
  }
  const total = (field: "count" | "current" | "ended"): number => predicates.reduce((sum, row) => sum + row[field], 0);
  return {
    entities: entities.size,
    facts: total("count"),
    current: total("current"),
    ended: total("ended"),
    predicates: predicates.map(({ predicate, count }) => ({ predicate, count })),
    top_entities: [...entities.values()].sort((a, b) => b.count - a.count).slice(0, LISTED),
  };
}

function renderStats({ entities, facts, current, ended, predicates, top_entities }: z.output<typeof Stats>): string {
  const total = `${plural(facts, "fact")} (${current} current, ${ended} ended) about ${plural(entities, "entity", "entities")}.`;
  const commonest = predicates.slice(0, LISTED).map(({ predicate, count }) => `${predicate} ${count}`);
  const busiest = top_entities.map(({ name, count }) => `${name} ${count}`);
  return facts > 0
    ? `${total}\n${quote(`Predicates: ${commonest.join(", ")}\nEntities: ${busiest.join(", ")}`)}`
    : total;
}

export const facts = defineOperation({
  summary: "Show what holds, or held, of an entity",
  access: "read",
  input: Input,
  output: z.object({
    facts: z
      .array(
        FactOutput.extend({
          direction: z.enum(["outgoing", "incoming"]).describe("Outgoing when the entity is its subject"),
          hop: z.int().describe("Steps from the entity"),
          ...Marks.shape,
        }),
      )
      .describe("One page of those that match"),
    entity: z.string().optional().describe("The name that the entity goes by"),
    as_of: z
      .object({ from: z.string().describe("Its start"), to: z.string().describe("Its end") })
      .optional()
      .describe("What `as_of` was taken to mean"),
    next_offset: z.int().nullable().describe("Where the next page starts; null at the end"),
    merged: z.array(z.string()).optional().describe("With `review`: the names that were merged into it"),
    stats: Stats.optional().describe("Counts of the whole graph"),
    links: LinksOutput.optional().describe("The links that match"),
  }),
  tool: {
    description: "What holds, or held, of a person, project or thing.",
    fields: ["entity", "as_of", "direction", "hops", "view", "offset"],
  },
  commands: [
    {
      path: "kg query",
      args: ["entity"],
      flags: ["as_of", "direction", "hops", "predicate", "project", "limit", "offset"],
      example: "Kiln --as-of 2026-03-01",
    },
    {
      path: "kg neighbours",
      summary: "Show the facts within some hops of an entity, by default two",
      args: ["entity"],
      flags: ["hops", "as_of", "direction", "predicate", "project", "limit", "offset"],
      fixed: { view: "neighbours" },
      example: "Kiln --hops 3",
    },
    {
      path: "kg timeline",
      summary: "Show all that ever held, in order of time",
      args: ["entity"],
      flags: ["direction", "predicate", "project", "limit", "offset"],
      fixed: { view: "timeline" },
      example: "Kiln",
    },
    { path: "kg stats", summary: "Count facts and entities", flags: ["project"], fixed: { view: "stats" } },
  ],
  async run({ view, as_of, ...input }, context) {
    const { entity, hops = view === "neighbours" ? 2 : 1, limit, offset } = input;
    const project = await projectToRead(context, input.project);
    if (view === "stats") return { facts: [], next_offset: null, stats: await statsOf(context, project) };
    if (view === "links")
      return { facts: [], next_offset: null, links: await links.run({ from: entity, project, hops, limit }, context) };
    if (view === "timeline" && as_of)
      throw new HaimaError("INVALID_INPUT", "as_of: a timeline covers all dates.", "Leave out one of the two.");
    const span = as_of === undefined ? undefined : parseWhen(context, "as_of", as_of);
    const order = view === "timeline" ? view : "newest";
    const during = order === "timeline" ? undefined : spanToAsk(span ?? instant(context.now()), context.now());
    const found = await queryFacts(context, { ...input, project, during, order, hops, limit: limit + 1 });
    const aliases = await aliasesOf(context);
    const marks = input.review ? await marksOf(context, found) : undefined;
    const zone = context.config.time_zone;
    const from = span && boundOf(span.from, "from", zone)!;
    return {
      facts: found
        .slice(0, limit)
        .map((fact) =>
          Object.assign(
            factOutput(context, aliases, fact),
            { direction: fact.direction, hop: fact.hop },
            marks?.get(fact.id),
          ),
        ),
      ...(entity && { entity: aliases.nameOf(entity) }),
      ...(entity && marks && { merged: await mergedNames(context, entity) }),
      ...(span && from && { as_of: { from, to: span.to - span.from > 1 ? boundOf(span.to, "to", zone)! : from } }),
      next_offset: found.length > limit ? offset + limit : null,
    };
  },
  render(output, view, given) {
    const input = given();
    if (output.stats) return renderStats(output.stats);
    if (output.links) return links.render(output.links, view, () => ({ ...input, hops: input.hops ?? 1 }));
    const { as_of, entity, next_offset } = output;
    const when = as_of && (as_of.from === as_of.to ? `As of ${as_of.from}:` : `From ${as_of.from} to ${as_of.to}:`);
    const none = `No facts${entity ? ` about ${oneLine(entity)}` : ""}${input.view === "timeline" ? "" : "; the timeline has any that ended"}.`;
    return [
      when,
      ...output.facts.map((fact) => renderFact(fact, view)),
      output.facts.length === 0 && none,
      next_offset && `More at offset ${next_offset}.`,
    ]
      .filter(Boolean)
      .join("\n");
  },
  shown: (output) => output.facts.map(({ id }) => id),
});
