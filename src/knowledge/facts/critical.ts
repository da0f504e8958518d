import { dayOf } from "../../base/text/time.ts";
import type { Context } from "../../store/runtime/context.ts";
import { usableAliasesOf } from "./aliases.ts";
import type { Fact } from "./fact.ts";
import { afterHandovers, instant } from "./query.ts";
import { listFacts } from "./sql.ts";
import { statementOf } from "./validity.ts";

/** For wake-up: what holds now in this project and for all, the most important first, then the newest. */
export async function criticalFacts(
  context: Context,
  project: string | undefined,
  limit: number,
): Promise<{ id: string; text: string; about?: string }[]> {
  const { db, caller, config } = context;
  const during = instant(context.now());
  const facts: Fact[] = [];
  for (const scope of project === undefined ? [null] : [project, null])
    facts.push(...(await listFacts(db, caller, { project: scope, during }, { order: "important", limit })));
  const aliases = await usableAliasesOf(context);
  const named = (fact: Fact): Fact => ({
    ...fact,
    subject: aliases.nameOf(fact.subject),
    object: aliases.nameOf(fact.object),
  });
  return afterHandovers(facts, aliases, during)
    .sort((a, b) => b.importance - a.importance)
    .slice(0, limit)
    .map((fact) => ({
      id: fact.id,
      text: statementOf(named(fact), config.time_zone),
      about: fact.validFrom === null ? dayOf(fact.recordedAt, config.time_zone) : undefined,
    }));
}
