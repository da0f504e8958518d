import * as z from "zod";
import { dayOf } from "../../../base/text/time.ts";
import { addFact, arrows, Direction, queryFacts } from "../facts.ts";
import { translate, unless } from "../translation.ts";
import { periodOf } from "./period.ts";

const optional = z.string().optional();
const triple = { subject: z.string(), predicate: z.string(), object: z.string() };

export const kg_query = translate({
  description: "List an entity's facts, on a date or over all time.",
  input: { entity: z.string(), as_of: optional, direction: Direction.default("both") },
  async run({ entity, as_of, direction }, session) {
    const found = await queryFacts(session, { entity, as_of, direction, ended: true });
    const facts = found.map(({ source, ...fact }) => ({ ...fact, source_closet: source }));
    const [active_facts, others] = [true, false].map((isActive) =>
      facts.filter(({ current }) => Boolean(as_of || current) === isActive),
    );
    const future_facts = others!.filter(({ valid_from }) => Date.parse(valid_from ?? "") > Date.now());
    const historical_facts = others!.filter((fact) => !future_facts.includes(fact));
    return { entity, as_of: as_of ?? null, count: facts.length, facts, active_facts, historical_facts, future_facts };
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

export const kg_supersede = translate({
  description: "End one value of a fact and begin another, at one moment.",
  input: { subject: z.string(), predicate: z.string(), old_object: z.string(), new_object: z.string(), at: optional },
  effect: "adds",
  async run({ old_object, new_object, at = new Date().toISOString(), ...claim }, session) {
    // haima's ends are inclusive, so the old value's last moment is the one before.
    const ended = periodOf({ before: at }, session).until;
    await session
      .call("record_fact", { action: "invalidate", ...claim, object: old_object, ended })
      .catch(unless("NOT_FOUND"));
    const fact = { ...claim, object: new_object };
    return {
      success: true,
      triple_id: await addFact(session, { ...fact, from: at }),
      fact: arrows(fact),
      superseded: old_object,
    };
  },
});

export const kg_timeline = translate({
  description: "List facts in the order that they began.",
  input: { entity: optional, limit: z.int().default(100), offset: z.int().default(0) },
  async run({ entity, ...asked }, session) {
    const facts = await queryFacts(session, { entity, ended: true });
    const [limit, offset] = [Math.min(100, Math.max(1, asked.limit)), Math.max(0, asked.offset)];
    const timeline = facts.slice(offset, offset + limit).map(({ direction, confidence, source, ...fact }) => fact);
    return { entity: entity ?? "all", count: timeline.length, timeline, total: facts.length, offset, limit };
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
