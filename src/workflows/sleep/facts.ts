import { derivedId } from "../../base/ids.ts";
import { nameKey } from "../../base/text/names.ts";
import { aliasesOf } from "../../knowledge/facts/aliases.ts";
import { addFact, isSingleValued } from "../../knowledge/facts/conflicts.ts";
import type { Fact } from "../../knowledge/facts/fact.ts";
import { listFacts } from "../../knowledge/facts/sql.ts";
import { factTable } from "../../knowledge/facts/table.ts";
import { holdsAt, startOf } from "../../knowledge/facts/validity.ts";
import { SINGLE_VALUED } from "../../knowledge/library/claims.ts";
import { factsWithEntries, followWords } from "../../knowledge/library/drawn-facts.ts";
import { datingOf } from "../../knowledge/library/entry.ts";
import { followTides } from "../../knowledge/library/tides.ts";
import { shortName } from "../../knowledge/library/words.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import { listHeads, listMemories } from "../../memory/memories/sql.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendOne } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { claimsIn } from "./claims.ts";
import type { Run } from "./run.ts";
import { dropClaims, type QueuedClaim, queuedClaims } from "./sql.ts";

const CLAIMS_A_CHECKPOINT = 100;
const LATER_FACTS = 20;
export const CONFIDENCE = { rule: 0.8, model: 0.7 };

/** How a claim stands to the graph at the time when it was made. */
interface Difference {
  same: Fact | undefined;
  outdated: Fact[];
  isExclusive: boolean;
  /** A fact without dates was recorded after the claim was made, and so is the later word. */
  until: number | null;
}

/** When a later message, which was read first, said that something else took this claim's place. */
async function replacedAt(context: Context, claim: QueuedClaim, later: Fact[]): Promise<number[]> {
  const ids = later.flatMap(({ memory }) => memory ?? []);
  return (await listMemories(context.db, EVERYTHING, { ids }))
    .filter(({ text, project }) =>
      claimsIn(text, project && shortName(project)).some(
        ({ replaces }) => replaces && nameKey(replaces) === nameKey(claim.object),
      ),
    )
    .map(({ time }) => time);
}

async function compare(context: Context, claim: QueuedClaim, { project, time }: MemoryHead): Promise<Difference> {
  const aliases = await aliasesOf(context);
  const isExclusive = SINGLE_VALUED.includes(claim.predicate) || isSingleValued(context, claim.predicate);
  const filter = { subjects: aliases.keysOf(claim.subject), predicate: nameKey(claim.predicate), project };
  const objects = isExclusive
    ? undefined
    : [claim.object, claim.replaces ?? []].flat().flatMap((name) => aliases.keysOf(name));
  const known = await listFacts(context.db, context.caller, {
    ...filter,
    objects,
    during: { from: time, to: time + 1 },
  });
  const held = known.filter((fact) => holdsAt(fact, time));
  const names = (fact: Fact, name: string | null): boolean =>
    name !== null && aliases.idOf(fact.object) === aliases.idOf(name);
  const others = held.filter((fact) => !names(fact, claim.object));
  const entered = isExclusive
    ? []
    : await factsWithEntries(
        context.db,
        others.map(({ id }) => id),
      );
  const rivals = others.filter(({ id }) => !entered.includes(id));
  const later = rivals.filter(({ validFrom, recordedAt }) => validFrom === null && recordedAt > time);
  const ends = isExclusive
    ? later.map(({ recordedAt }) => recordedAt)
    : await replacedAt(
        context,
        claim,
        (await listFacts(context.db, context.caller, filter, { order: "newest", limit: LATER_FACTS })).filter(
          ({ validFrom }) => validFrom !== null && validFrom > time,
        ),
      );
  return {
    same: held.find((fact) => names(fact, claim.object)),
    outdated: rivals.filter((fact) => !later.includes(fact) && startOf(fact) <= time),
    isExclusive,
    until: ends.length > 0 ? Math.min(...ends) : null,
  };
}

/** Every step finds its own work done if it is repeated, so a run may die between any two. */
async function settle(run: Run, claim: QueuedClaim, source: MemoryHead): Promise<void> {
  const { project, time } = source;
  const context = { ...run.context, caller: { ...run.context.caller, place: { project: project ?? undefined } } };
  const { same, outdated, isExclusive, until } = await compare(context, claim, source);
  const aliases = await aliasesOf(context);
  const parts = {
    subject: aliases.nameOf(claim.subject),
    predicate: claim.predicate,
    object: aliases.nameOf(claim.object),
  };
  const id = derivedId("f", claim.id);
  const show = (action: string, { subject, predicate, object }: typeof parts): void =>
    run.show(action, `${subject} → ${predicate} → ${object}`, source.id);
  if (!same) show("add fact", parts);
  for (const fact of outdated) show("close fact", fact);
  run.counts.facts_closed += outdated.length;
  if (run.dryRun) {
    run.counts.facts_added += Number(!same);
    return;
  }
  let fact = same;
  if (!fact) {
    const draft = {
      ...parts,
      id,
      memory: source.id,
      validFrom: time,
      validTo: until,
      confidence: CONFIDENCE[claim.origin],
    };
    const recorded = await addFact(context, draft, { replace: isExclusive && until === null });
    run.counts.facts_added += Number(recorded.added);
    fact = recorded.fact;
  }
  const patch = { validTo: time, supersededBy: fact.id };
  if (outdated.length > 0) {
    await run.commit(async (tx) => {
      for (const old of await listFacts(tx, EVERYTHING, { ids: outdated.map((one) => one.id) }))
        if (holdsAt(old, time)) await amendOne(context, tx, factTable, old, "supersede", patch);
    });
  }
}

/** Ends the facts whose words were reversed, `among` some memories or all, and shows that and the `news` in tides. */
export async function followFacts(run: Run, news: string[], among?: string[]): Promise<void> {
  if (run.dryRun) return;
  const { closed, memories } = await followWords(run.context, among);
  run.counts.facts_closed += closed;
  run.counts.tides += await followTides(run.context, [...news, ...memories]);
}

/** Takes the extracted claims to the graph, in the order in which they were made. */
export async function writeClaims(run: Run): Promise<void> {
  const claims = [...(await queuedClaims(run.context.db)), ...run.claims];
  for (const [index, claim] of claims.entries()) {
    run.proceed();
    const [source] = await listHeads(run.context.db, EVERYTHING, { ids: [claim.memory] });
    // A fact is nothing without its date.
    if (source && !datingOf(source).isUndated) await settle(run, claim, { ...source, ...datingOf(source) });
    run.context.progress({ unit: "facts", done: index + 1, total: claims.length });
    if ((index + 1) % CLAIMS_A_CHECKPOINT > 0 && index + 1 < claims.length) continue;
    const done = claims.slice(index - (index % CLAIMS_A_CHECKPOINT), index + 1);
    const memories = done.map(({ memory }) => memory);
    await followFacts(run, memories, memories);
    await run.commit((tx) =>
      dropClaims(
        tx,
        done.map(({ id }) => id),
      ),
    );
  }
}
