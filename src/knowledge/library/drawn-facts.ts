import { groupBy } from "../../base/group-by.ts";
import { derivedId } from "../../base/ids.ts";
import { nameKey } from "../../base/text/names.ts";
import { column, type Db } from "../../store/db/database.ts";
import { allOf, oneOf, type Sql, sql } from "../../store/db/sql.ts";
import { selectRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendEach, amendOne } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { addFact } from "../facts/conflicts.ts";
import { DRAWN_BY, FOLLOWS_ITS_WORDS, IS_ITS_ENTRY, IS_ITS_NOTE } from "../facts/drawn.ts";
import type { Fact } from "../facts/fact.ts";
import { listFacts } from "../facts/sql.ts";
import { factTable } from "../facts/table.ts";
import { claimIn } from "./claims.ts";
import { datingOf } from "./entry.ts";
import { sourceOf } from "./format.ts";
import { listEntries } from "./sql.ts";
import { shortName } from "./words.ts";

/** What took the place of the words that a fact was read from. */
interface Ending {
  fact: string;
  successor: string;
  memory: string;
  time: number;
  storedAt: number;
}

function drawnFrom(memories: string[] | undefined): Sql {
  return allOf(sql`t.agent = ${DRAWN_BY} and t.state = 'active'`, memories && sql`t.memory ${oneOf(memories)}`);
}

/** Those of these facts that end with an entry, and not by a later claim: that may speak of another purpose. */
export function factsWithEntries(db: Db, ids: string[]): Promise<string[]> {
  return column(
    db,
    sql`select t.id from facts t cross join citations c cross join library_entries e
      where t.id ${oneOf(ids)} and ${IS_ITS_ENTRY}`,
  );
}

async function reopen(context: Context, tx: Db, memories: string[] | undefined): Promise<Fact[]> {
  const fallen = sql`select 1 from citations c cross join library_entries e where ${IS_ITS_ENTRY} and e.state = 'superseded'
    union all select 1 from overruled_notes o cross join memories n where ${IS_ITS_NOTE}`;
  const ended = sql`${drawnFrom(memories)} and t.valid_to is not null and t.superseded_by is not null and not exists (${fallen})`;
  const candidates = await selectRecords(tx, factTable, ended);
  const successors = sql`t.id ${oneOf(candidates.map(({ supersededBy }) => supersededBy!))} and ${FOLLOWS_ITS_WORDS}`;
  const standing = new Set((await selectRecords(tx, factTable, successors)).map(({ id }) => id));
  const freed = candidates.filter(({ supersededBy }) => !standing.has(supersededBy!));
  await amendEach(context, tx, factTable, freed, "update", { validTo: null, supersededBy: null });
  return freed;
}

async function close(context: Context, tx: Db, memories: string[] | undefined): Promise<Fact[]> {
  const open = sql`${drawnFrom(memories)} and t.valid_to is null`;
  const endings = await tx.all<Ending>(
    sql`select t.id as fact, e.superseded_by as successor, m.id as memory, m.time, m.stored_at as "storedAt"
      from facts t cross join citations c cross join library_entries e cross join memories m
      where ${open} and ${IS_ITS_ENTRY} and e.state = 'superseded' and m.id = coalesce(
        (select max(next.memory) from citations next where next.derived = e.superseded_by and next.basis = 1), e.superseded_by)
      union all select t.id, coalesce(o.by_entry, o.by_memory), m.id, m.time, m.stored_at
      from facts t cross join overruled_notes o cross join memories n cross join memories m
      where ${open} and ${IS_ITS_NOTE} and m.id = o.by_memory`,
  );
  const closed: Fact[] = [];
  // Of several words that reverse it, the first ended it.
  endings.sort((a, b) => a.time - b.time);
  for (const [id, [ending]] of groupBy(endings, ({ fact }) => fact)) {
    const [fact] = await listFacts(tx, EVERYTHING, { ids: [id] });
    const later = await listFacts(tx, EVERYTHING, { memories: [ending!.memory], predicate: nameKey(fact!.predicate) });
    const patch = {
      validTo: Math.max(datingOf(ending!).time, fact!.validFrom ?? 0),
      supersededBy: later.find((other) => other.id !== id)?.id ?? ending!.successor,
    };
    closed.push(await amendOne(context, tx, factTable, fact!, "supersede", patch));
  }
  return closed;
}

/** A project that gives up Redis for search still uses it while billing does. */
async function carryOn(sleeper: Context, closed: Fact[]): Promise<string[]> {
  const keyOf = (claim: Pick<Fact, "subject" | "predicate" | "object"> | undefined): string =>
    claim ? [claim.subject, claim.predicate, claim.object].map(nameKey).join("\n") : "";
  const sources: string[] = [];
  for (const [project, own] of groupBy(closed, (fact) => fact.project)) {
    const context = { ...sleeper, caller: { ...sleeper.caller, place: { project: project ?? undefined } } };
    const entries = await listEntries(context.db, EVERYTHING, { projects: [project], states: ["indexed", "demoted"] });
    const stating = groupBy(entries, ({ text }) => keyOf(claimIn(text, project && shortName(project))));
    for (const [key, facts] of groupBy(own, keyOf)) {
      const { subject, predicate, object, confidence, validTo } = facts.at(-1)!;
      const entry = stating.get(key)?.[0];
      const filter = {
        subjects: [nameKey(subject)],
        predicate: nameKey(predicate),
        objects: [nameKey(object)],
        project,
      };
      if (!entry || (await listFacts(context.db, context.caller, filter)).some((one) => one.validTo === null)) continue;
      const [id, memory] = [derivedId("f", facts.at(-1)!.id, entry.id), sourceOf(entry)];
      await addFact(context, { id, subject, predicate, object, confidence, memory, validFrom: validTo });
      sources.push(memory);
    }
  }
  return sources;
}

/**
 * Gives an end to the facts whose words were reversed, and takes it from those whose words hold again. `memories`
 * narrows the look. Returns how many it ended, and the memories of all that it changed.
 */
export async function followWords(
  context: Context,
  memories?: string[],
): Promise<{ closed: number; memories: string[] }> {
  const [freed, closed] = await context.db.write(async (tx) => [
    await reopen(context, tx, memories),
    await close(context, tx, memories),
  ]);
  const changed = [...freed!, ...closed!].flatMap(({ memory }) => memory ?? []);
  return { closed: closed!.length, memories: [...changed, ...(await carryOn(context, closed!))] };
}

/** The memories from which sleep drew a line of a tide that is no longer told as it stands there. */
export function staleInTides(db: Db): Promise<string[]> {
  return column(
    db,
    sql`select distinct t.memory from page_citations p cross join facts t cross join memories m
      where t.memory = p.memory and m.id = t.memory and t.agent = ${DRAWN_BY}
        and (t.state <> 'active' or m.state <> 'active' or m.private = 1 or not ${FOLLOWS_ITS_WORDS})`,
  );
}
