import * as z from "zod";
import { Direction, queryFacts } from "../facts.ts";
import { explain, translate } from "../translation.ts";

export const kg_query = translate({
  description: "List the facts that hold of an entity today, or on a date.",
  input: { entity: z.string(), as_of: z.string().optional(), direction: Direction.default("outgoing") },
  async run({ entity, as_of, direction }, session) {
    const found = await queryFacts(session, { entity, as_of, direction });
    const facts = found.map(({ source, ...fact }) => ({ ...fact, source_ref: source }));
    return { entity, as_of: as_of ?? null, direction, count: facts.length, facts };
  },
  failure: (error) => ({ error: explain(error), facts: [] }),
});
