import * as z from "zod";
import { oneLine, quote } from "../../base/text/inert.ts";
import { dayOf } from "../../base/text/time.ts";
import { countTokens } from "../../base/text/tokens.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { View } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import type { Aliases } from "./aliases.ts";
import type { Fact } from "./fact.ts";
import { factsNamedIn } from "./query.ts";
import { boundOf, holdsAt, periodOf } from "./validity.ts";

export const FactOutput = z.object({
  id: z.string().describe("For `get`"),
  subject: z.string().describe("What it is about"),
  predicate: z.string().describe("The relation"),
  object: z.string().describe("The value"),
  valid_from: z.string().nullable().describe("When it began to hold"),
  valid_to: z.string().nullable().describe("The last day on which it held, or the moment it ended"),
  current: z.boolean().describe("It holds now"),
  confidence: z.number().describe("From 0 to 1"),
  importance: z.number().describe("Higher matters more"),
  source: z.string().nullable().describe("What it was learnt from"),
  memory: z.string().nullable().describe("The memory that it was learnt from"),
  agent: z.string().describe("Who recorded it"),
  project: z.string().nullable().describe("Null when it is global"),
  recorded_at: z.string().describe("When it was learnt"),
  subject_id: z.string().describe("The same for every spelling and alias of the entity"),
  object_id: z.string().describe("The object's name as an entity"),
  superseded_by: z.string().optional().describe("The id of its correction"),
  private: z.literal(true).optional().describe("Only its author sees it"),
});
export type FactOutput = z.output<typeof FactOutput>;

export function factOutput({ config, now }: Context, aliases: Aliases, fact: Fact): FactOutput {
  const { id, subject, predicate, object, confidence, importance, source, memory, agent, project } = fact;
  const output: FactOutput = {
    id,
    subject,
    predicate,
    object,
    valid_from: boundOf(fact.validFrom, "from", config.time_zone),
    valid_to: boundOf(fact.validTo, "to", config.time_zone),
    current: fact.state === "active" && holdsAt(fact, now()),
    confidence,
    importance,
    source,
    memory,
    agent,
    project,
    recorded_at: isoTime(fact.recordedAt),
    subject_id: aliases.idOf(subject),
    object_id: aliases.idOf(object),
  };
  if (fact.supersededBy && fact.validTo !== null) output.superseded_by = fact.supersededBy;
  if (fact.private) output.private = true;
  return output;
}

export function renderFact(fact: FactOutput, { isShell, timeZone }: View): string {
  const day = (bound: string | null): string | null =>
    bound?.includes("T") ? dayOf(Date.parse(bound), timeZone) : bound;
  const parts = [
    `${fact.subject} → ${fact.predicate} → ${fact.object}${periodOf(day(fact.valid_from), day(fact.valid_to))}`,
    fact.confidence < 1 && `confidence ${fact.confidence}`,
    `${fact.agent}, ${day(fact.recorded_at)}`,
    fact.project?.split(/[/\\]/).at(-1),
    fact.source && `from ${fact.source}`,
    isShell && fact.id,
  ];
  return quote(oneLine(parts.filter(Boolean).join(" · ")));
}

const FACTS_A_SEARCH = 5;

/** For a search: what holds now of the entities that its query names, in at most `budget` tokens. */
export async function factsBeside(
  context: Context,
  query: string,
  project: string | undefined,
  budget: number,
): Promise<{ facts: FactOutput[]; tokens: number }> {
  const { facts, aliases } = await factsNamedIn(context, query, project, FACTS_A_SEARCH);
  const fitting: FactOutput[] = [];
  let tokens = 0;
  for (const fact of facts) {
    const cost = countTokens(`${fact.subject} → ${fact.predicate} → ${fact.object}`);
    if (tokens + cost > budget) break;
    tokens += cost;
    fitting.push(factOutput(context, aliases, fact));
  }
  return { facts: fitting, tokens };
}
