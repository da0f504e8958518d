import { say } from "../../base/locale/say.ts";
import { nameKey } from "../../base/text/names.ts";
import { restsOnMemory, STANDS } from "../../memory/memories/filter.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { changedStates } from "../../memory/memories/table.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import { storeRows } from "../../store/records/merge.ts";
import { findRecords, selectRecords, updateRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Amendment } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { reopenBehind } from "./conflicts.ts";
import { findingOfFact, findingOfSource } from "./drift.ts";
import type { Fact } from "./fact.ts";
import { keysInUse, listFacts, listMerges } from "./sql.ts";
import { factTable } from "./table.ts";
import { statementOf } from "./validity.ts";

const LONGEST_CHAIN = 1_000;

async function stands(tx: Db, { id }: Fact): Promise<boolean> {
  return (
    (
      await selectRecords(
        tx,
        factTable,
        sql`t.id = ${id} and t.state = 'active' and ${restsOnMemory(sql`t.memory`, STANDS)}`,
      )
    ).length > 0
  );
}

/** A fact ends where the first of its successors that still stands begins. */
async function endByChain(tx: Db, fact: Fact): Promise<number | null> {
  let [end, next] = [fact.validTo, fact.supersededBy];
  for (let step = 0; next && step < LONGEST_CHAIN; step++) {
    const [successor] = await findRecords(tx, factTable, EVERYTHING, [next]);
    if (!successor) break;
    if (await stands(tx, successor)) return Math.min(end ?? Infinity, successor.validFrom ?? end ?? fact.recordedAt);
    if (end === successor.validFrom) end = successor.supersededBy ? null : successor.validTo;
    next = successor.supersededBy;
  }
  return end;
}

/**
 * What these facts had ended holds again when they fall with their source, and ends again when they come back.
 * It follows from the sources' states, so it is not logged, and every store works it out for itself.
 */
async function moveEndsBehind(tx: Db, ids: string[], seen = new Set<string>()): Promise<void> {
  const ended = ids.length > 0 ? await selectRecords(tx, factTable, sql`t.superseded_by ${oneOf(ids)}`) : [];
  for (const fact of ended.filter(({ id }) => !seen.has(id) && seen.add(id))) {
    const validTo = await endByChain(tx, fact);
    if (validTo !== fact.validTo) await updateRecords(tx, factTable, [fact.id], { validTo });
    if (!(await stands(tx, fact))) await moveEndsBehind(tx, [fact.id], seen);
  }
}

async function onChange(_context: Context, tx: Db, kind: RecordKind, amendments: Amendment[]): Promise<void> {
  if (kind.name === "fact") {
    const merged = amendments.filter(({ action }) => action === "import" || action === "undo");
    const ids = merged.flatMap(
      ({ record, patch }) => [record.id, patch.supersededBy ?? record.supersededBy ?? []].flat() as string[],
    );
    return moveEndsBehind(tx, ids);
  }
  const memories = changedStates(kind, amendments);
  const resting = memories.length > 0 ? await listFacts(tx, EVERYTHING, { memories }) : [];
  await moveEndsBehind(
    tx,
    resting.map(({ id }) => id),
  );
}

/** The merges that hold a name which only these facts used. */
async function orphanedMerges(db: Db, facts: Fact[]): Promise<string[]> {
  const orphans = new Set(facts.flatMap(({ subject, object }) => [nameKey(subject), nameKey(object)]));
  for (const key of await keysInUse(
    db,
    [...orphans],
    facts.map(({ id }) => id),
  ))
    orphans.delete(key);
  return (await listMerges(db)).flatMap(({ id, name, into }) =>
    [name, into].some((one) => orphans.has(nameKey(one))) ? id : [],
  );
}

export const factRecord: RecordKind<Fact> = {
  ...factTable,
  async read({ db, caller, config }, id) {
    const [found] = await listFacts(db, caller, { ids: [id], withdrawn: true });
    if (!found) return undefined;
    const notes = [
      say`Recorded by ${found.agent}${found.source ? `, from ${found.source}` : ""}.`,
      found.supersededBy && found.validTo !== null && say`Superseded by ${found.supersededBy}.`,
      found.state === "withdrawn" && say("Retracted."),
    ];
    return { id, kind: "fact", text: `${statementOf(found, config.time_zone)}\n${notes.filter(Boolean).join(" ")}` };
  },
  // A fact is hidden with its memory, so one whose memory did not come along must stand alone.
  async store(context, fresh, dryRun) {
    const ids = fresh.flatMap(({ record }) => record.memory ?? []);
    const present = new Set((await listHeads(context.db, EVERYTHING, { ids, states: ANY_STATE })).map(({ id }) => id));
    for (const { record } of fresh) if (!present.has(record.memory ?? "")) record.memory = null;
    return storeRows(context, factTable, fresh, dryRun);
  },
  onChange,
  drift: (context, id, isSource) => (isSource ? findingOfSource : findingOfFact)(context, id),
  beforePurge: async ({ db }, kind, records) =>
    kind.name === "fact" ? orphanedMerges(db, records as unknown as Fact[]) : [],
  async onPurge(context, tx, kind, records) {
    if (kind.name === "fact") for (const fact of records) await reopenBehind(context, tx, fact as unknown as Fact);
    return undefined;
  },
};
