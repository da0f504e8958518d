import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { nameKey } from "../../base/text/names.ts";
import type { Db } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import { findRecords, selectRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendEach, amendOne } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { aliasesOf } from "./aliases.ts";
import type { Claim, Fact, FactDraft } from "./fact.ts";
import { listFacts } from "./sql.ts";
import { factTable } from "./table.ts";
import { endOf, handsOver, holdsAt, LONGEST_DAY, overlap, startOf } from "./validity.ts";
import { prepareFacts, storeFact } from "./write.ts";

/** How many a reply lists. */
export const MOST_CONFLICTS = 20;

export interface Conflict {
  fact: Fact;
  /** `ended`: that fact now ends where the new one starts. `later`: the new one ends where that starts. */
  outcome: "ended" | "later" | "unresolved";
}

export interface Recorded {
  fact: Fact;
  /** False when the store held it already. */
  added: boolean;
  conflicts: Conflict[];
}

export function isSingleValued({ config }: Pick<Context, "config">, predicate: string): boolean {
  const key = nameKey(predicate);
  return config.facts.single_valued.some((single) => nameKey(single) === key);
}

function outcomeOf(fact: Fact, rival: Fact, replace: boolean): Conflict["outcome"] {
  // What only its author can see must not change what the others see, nor one project what holds for all.
  const mayEnd = (!fact.private || rival.private) && fact.project === rival.project;
  if (fact.validFrom === null) return "unresolved";
  const mayBeEnded = (!rival.private || fact.private) && (rival.project === null || rival.project === fact.project);
  if (startOf(rival) > startOf(fact)) return mayBeEnded ? "later" : "unresolved";
  // An undated rival is known to have held only on the day that it was recorded.
  const succeeds = (rival.validFrom ?? rival.recordedAt - LONGEST_DAY) < fact.validFrom && endOf(rival) <= endOf(fact);
  return mayEnd && (replace || succeeds) ? "ended" : "unresolved";
}

/**
 * Adds a fact, and reports the others that give its subject another object at the same time. Where start dates put
 * two in order, the earlier ends as the later starts. `replace` does that for any predicate, from now unless dated.
 */
export async function addFact(
  context: Context,
  draft: FactDraft,
  { replace = false, db = context.db as Db } = {},
): Promise<Recorded> {
  const [prepared] = await prepareFacts(context, [draft], db);
  if (!prepared) throw new HaimaError("CONFLICT", "The source of this fact was purged.", "Leave the fact out.");
  const now = context.batch.time;
  const aliases = await aliasesOf(context, db);
  const isExclusive = replace || isSingleValued(context, prepared.predicate);
  const objects = aliases.keysOf(prepared.object);
  return db.write(async (tx) => {
    const related = {
      subjects: aliases.keysOf(prepared.subject),
      predicate: nameKey(prepared.predicate),
      near: prepared.project ?? undefined,
    };
    const same = await listFacts(tx, context.caller, { ...related, objects });
    // Undated, it is a claim about the present, or about the time since the others ended.
    const undated = prepared.validFrom === null && prepared.validTo === null;
    const claimed = undated ? { validFrom: now, validTo: null } : prepared;
    const fact = { ...prepared, validFrom: undated && replace ? now : prepared.validFrom };
    const during = {
      from: claimed.validFrom ?? -Number.MAX_SAFE_INTEGER,
      to: claimed.validTo ?? Number.MAX_SAFE_INTEGER,
    };
    // Without a start it can end no other, so only those that are reported are needed.
    const paging =
      fact.validFrom === null ? ({ order: "newest", limit: MOST_CONFLICTS + 1 + same.length } as const) : {};
    const others = isExclusive ? await listFacts(tx, context.caller, { ...related, during }, paging) : [];
    const conflicts = others
      .filter(({ object }) => !objects.includes(nameKey(object)))
      .sort((a, b) => a.num! - b.num!)
      .filter((rival) => overlap(claimed, rival) && !handsOver(rival, claimed) && !handsOver(claimed, rival))
      .map((rival): Conflict => ({ fact: rival, outcome: outcomeOf(fact, rival, replace) }));
    const next = conflicts
      .filter(({ outcome }) => outcome === "later")
      .sort((a, b) => startOf(a.fact) - startOf(b.fact))[0];
    if (next) Object.assign(fact, { validTo: next.fact.validFrom, supersededBy: next.fact.id });
    else if (undated && !replace && isExclusive) {
      const [last] = await listFacts(
        tx,
        context.caller,
        { ...related, endedBy: now },
        { order: "lastEnded", limit: 1 },
      );
      fact.validFrom = last?.validTo ?? null;
    }
    const known = same.find(
      (held) =>
        held.private === fact.private &&
        (held.project === null || held.project === fact.project) &&
        (undated
          ? holdsAt(held, now)
          : held.validFrom === fact.validFrom && (fact.validTo ?? endOf(held)) === endOf(held)),
    );
    const added = !known && (await storeFact(context, tx, fact));
    for (const conflict of conflicts.filter(({ outcome }) => outcome === "ended")) {
      const patch = { validTo: fact.validFrom, supersededBy: (known ?? fact).id };
      conflict.fact = await amendOne(context, tx, factTable, conflict.fact, "supersede", patch);
    }
    return { fact: known ?? fact, added, conflicts };
  });
}

/** The facts that the caller may see with this id, or with these three parts in any spelling. */
export async function findFacts(context: Context, db: Db, which: string | Claim, project?: string): Promise<Fact[]> {
  if (typeof which === "string") return listFacts(db, context.caller, { ids: [which] });
  const aliases = await aliasesOf(context, db);
  const facts = await listFacts(db, context.caller, {
    subjects: aliases.keysOf(which.subject),
    predicate: nameKey(which.predicate),
    objects: aliases.keysOf(which.object),
    project,
  });
  const here = context.caller.place.project;
  // Another project's fact is changed only by naming that project.
  return here && !project ? facts.filter((fact) => fact.project === null || fact.project === here) : facts;
}

export async function requireFacts(context: Context, db: Db, which: string | Claim, project?: string): Promise<Fact[]> {
  const facts = await findFacts(context, db, which, project);
  if (facts.length > 0) return facts;
  const name = typeof which === "string" ? which : `${which.subject} → ${which.predicate} → ${which.object}`;
  throw new HaimaError(
    "NOT_FOUND",
    say`There is no fact "${name}".`,
    "Look at the subject's facts first, and name the project if it is another's.",
  );
}

/** Ends facts at `end` (exclusive), keeping their history. Returns those that it changed: none if they had ended. */
export function invalidateFacts(
  context: Context,
  which: string | Claim,
  end: number,
  project?: string,
): Promise<Fact[]> {
  return context.db.write(async (tx) => {
    const open = (await requireFacts(context, tx, which, project)).filter((fact) => endOf(fact) > end);
    const begun = open.filter((fact) => startOf(fact) < end || (startOf(fact) === end && end === context.batch.time));
    if (open.length > 0 && begun.length === 0) {
      throw new HaimaError("INVALID_INPUT", "ended: before the fact began.", "Give a later date, or retract the fact.");
    }
    const ended: Fact[] = [];
    for (const fact of begun) ended.push(await amendOne(context, tx, factTable, fact, "invalidate", { validTo: end }));
    return ended;
  });
}

/** What a fact had superseded holds again. */
export async function reopenBehind(context: Context, tx: Db, fact: Fact): Promise<void> {
  // As it is now: reopening behind another fact may have moved its end.
  const [{ validTo, supersededBy } = fact] = await findRecords(tx, factTable, EVERYTHING, [fact.id]);
  const ended = await selectRecords(tx, factTable, sql`t.superseded_by = ${fact.id} and t.state = 'active'`);
  await amendEach(context, tx, factTable, ended, "update", { validTo, supersededBy });
}

/** For what was never true. */
export function retractFacts(context: Context, which: string | Claim, project?: string): Promise<Fact[]> {
  return context.db.write(async (tx) => {
    const retracted: Fact[] = [];
    for (const fact of await requireFacts(context, tx, which, project)) {
      await reopenBehind(context, tx, fact);
      retracted.push(await amendOne(context, tx, factTable, fact, "retract", { state: "withdrawn" }));
    }
    return retracted;
  });
}
