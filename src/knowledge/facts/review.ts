import * as z from "zod";
import { groupBy } from "../../base/group-by.ts";
import { nameKey } from "../../base/text/names.ts";
import { findRecords } from "../../store/records/rows.ts";
import type { Context } from "../../store/runtime/context.ts";
import { aliasesOf } from "./aliases.ts";
import { isSingleValued } from "./conflicts.ts";
import type { Fact } from "./fact.ts";
import { listFacts, listMerges } from "./sql.ts";
import { mergeRecord } from "./table.ts";
import { handsOver, overlap } from "./validity.ts";

export const Marks = z.object({
  single: z.literal(true).optional().describe("With `review`: its predicate takes one value at a time"),
  conflicts_with: z.array(z.string()).optional().describe("With `review`: the facts that contradict it"),
});

/** By each fact's id. Two projects may each have their own value, so only a global fact conflicts across them. */
export async function marksOf(context: Context, facts: Fact[]): Promise<Map<string, z.output<typeof Marks>>> {
  const aliases = await aliasesOf(context);
  const single = facts.filter(({ predicate }) => isSingleValued(context, predicate));
  const subjects = [...new Set(single.flatMap(({ subject }) => aliases.keysOf(subject)))];
  const others = subjects.length > 0 ? await listFacts(context.db, context.caller, { subjects }) : [];
  const slotOf = (fact: Fact): string => `${aliases.idOf(fact.subject)}\n${nameKey(fact.predicate)}`;
  const slots = groupBy(others, slotOf);
  const contradicts = (fact: Fact, other: Fact): boolean =>
    aliases.idOf(fact.object) !== aliases.idOf(other.object) &&
    (fact.project === null || other.project === null || fact.project === other.project) &&
    overlap(fact, other) &&
    !handsOver(fact, other) &&
    !handsOver(other, fact);
  return new Map(
    single.map((fact) => {
      const rivals = (slots.get(slotOf(fact)) ?? []).filter((other) => contradicts(fact, other));
      return [fact.id, { single: true, ...(rivals.length > 0 && { conflicts_with: rivals.map(({ id }) => id) }) }];
    }),
  );
}

/** The names that were merged into an entity. */
export async function mergedNames(context: Context, entity: string): Promise<string[]> {
  const aliases = await aliasesOf(context);
  const ids = (await listMerges(context.db)).flatMap(({ id, state, name }) =>
    state === "active" && aliases.idOf(name) === aliases.idOf(entity) ? id : [],
  );
  return (await findRecords(context.db, mergeRecord, context.caller, ids)).map(({ name }) => name);
}
