import * as z from "zod";
import { dayOf } from "../../text/time.ts";
import { addFact, arrows, Direction, queryFacts } from "../facts.ts";
import { translate } from "../translation.ts";

const optional = z.string().optional();
const triple = { subject: z.string(), predicate: z.string(), object: z.string() };

export const kg_query = translate({
  description: "List an entity's facts, on a date or over all time.",
  input: { entity: z.string(), as_of: optional, direction: Direction.default("both") },
  async run({ entity, as_of, direction }, session) {
    const found = await queryFacts(session, { entity, as_of, direction, ended: true });
    const facts = found.map(({ source, ...fact }) => ({ ...fact, source_closet: source }));
    return { entity, as_of: as_of ?? null, count: facts.length, facts };
  },
});

export const kg_add = translate({
  description: "Add a fact, with the time that it held.",
  input: {
    ...triple,
    valid_from: optional,
    valid_to: optional,
    source_closet: optional,
    source_file: optional,
    source_drawer_id: optional,
  },
  effect: "adds",
  async run({ valid_from: from, valid_to: to, source_closet, source_file, source_drawer_id, ...fact }, session) {
    const source = source_closet ?? source_drawer_id ?? source_file;
    return { success: true, triple_id: await addFact(session, { ...fact, from, to, source }), fact: arrows(fact) };
  },
});

export const kg_invalidate = translate({
  description: "Mark a fact as no longer true.",
  input: { ...triple, ended: optional },
  effect: "adds",
  async run({ ended, ...fact }, session) {
    await session.call("record_fact", { action: "invalidate", ...fact, ended });
    return { success: true, fact: arrows(fact), ended: ended ?? dayOf(Date.now(), session.config.time_zone) };
  },
});

export const kg_timeline = translate({
  description: "List facts in the order that they began.",
  input: { entity: optional },
  async run({ entity }, session) {
    const facts = await queryFacts(session, { entity, ended: true });
    const timeline = facts.map(({ direction, confidence, source, ...fact }) => fact);
    return { entity: entity ?? "all", count: facts.length, timeline };
  },
});

export const kg_stats = translate({
  description: "Count entities and facts.",
  input: {},
  async run(_input, { call }) {
    const { entities, facts, current, ended, predicates } = (await call("facts", { view: "stats" })).stats!;
    const relationship_types = predicates.map(({ predicate }) => predicate).sort();
    return { entities, triples: facts, current_facts: current, expired_facts: ended, relationship_types };
  },
});
