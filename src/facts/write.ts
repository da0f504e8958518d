import { HaimaError } from "../base/errors.ts";
import type { Db } from "../db/database.ts";
import { ANY_STATE, DEFAULT_IMPORTANCE } from "../memories/memory.ts";
import { listHeads } from "../memories/sql.ts";
import { requireProject } from "../projects/names.ts";
import { registerProjects } from "../projects/sql.ts";
import { logChanges } from "../records/log.ts";
import { purgedAmong, type Remains } from "../records/tombstones.ts";
import { normaliseName } from "../runtime/caller.ts";
import type { Context } from "../runtime/context.ts";
import { cleanText } from "../text/clean.ts";
import { oneLine } from "../text/inert.ts";
import { REDACTED } from "../text/secrets.ts";
import type { Fact, FactDraft, FactPatch } from "./fact.ts";
import { insertFacts, listFacts, patchFact } from "./sql.ts";

/** PostgreSQL indexes no more than about 2,700 bytes, and a fact's three parts share one index. */
const LONGEST_CLAIM_BYTES = 2_400;

export function remainsOf(id: string): Remains {
  return { id, kind: "note", text: "", speaker: null, time: 0 };
}

/** Redacted. `db → password → hunter2` is a secret only when its parts are read together. */
export async function cleanValueOf(name: string, value: string): Promise<string> {
  const alone = await cleanText(value);
  const together = await cleanText(`${name}: ${value}`);
  return together.secrets > alone.secrets && (await cleanText(name)).secrets === 0 ? REDACTED : alone.text;
}

/** Redacts and completes drafts. One that rests on a memory takes that memory's project and privacy. */
export async function prepareFacts(context: Context, drafts: FactDraft[]): Promise<Fact[]> {
  const ids = drafts.flatMap((draft) => draft.memory ?? []);
  const sources = new Map((await listHeads(context.db, null, { ids, states: ANY_STATE })).map((m) => [m.id, m]));
  const purged = await purgedAmong(context.db, ids.map(remainsOf));
  const facts: Fact[] = [];
  for (const draft of drafts.filter(({ memory }) => !purged.has(memory ?? ""))) {
    const source = sources.get(draft.memory ?? "");
    const fact: Fact = {
      id: draft.id ?? context.newId("f"),
      state: draft.state ?? "active",
      subject: oneLine((await cleanText(draft.subject)).text),
      predicate: oneLine((await cleanText(draft.predicate)).text),
      object: oneLine(await cleanValueOf(draft.predicate, draft.object)),
      validFrom: draft.validFrom ?? null,
      validTo: draft.validTo ?? null,
      supersededBy: draft.supersededBy ?? null,
      confidence: draft.confidence ?? 1,
      importance: draft.importance ?? DEFAULT_IMPORTANCE,
      source: draft.source ? (await cleanText(draft.source)).text : (draft.memory ?? null),
      memory: source?.id ?? null,
      agent: source?.private ? source.agent : normaliseName(draft.agent ?? context.caller.agent),
      project: draft.project === undefined ? (source?.project ?? null) : draft.project,
      private: Boolean(source?.private || draft.private),
      updatedAt: Math.round(draft.updatedAt ?? draft.recordedAt ?? context.batch.time),
      recordedAt: Math.round(draft.recordedAt ?? context.batch.time),
    };
    if (Buffer.byteLength((fact.subject + fact.predicate + fact.object).normalize("NFKC")) > LONGEST_CLAIM_BYTES) {
      const cause = `A fact is limited to ${LONGEST_CLAIM_BYTES} bytes, and "${fact.subject.slice(0, 40)}" has more.`;
      throw new HaimaError("TOO_LARGE", cause, "Store the text with remember, and keep the fact short.");
    }
    requireProject(context.caller, fact.project);
    facts.push(fact);
  }
  return facts;
}

/** Stores those that are new, and returns them. */
export async function storeFacts(context: Context, tx: Db, facts: Fact[]): Promise<Fact[]> {
  const ids = facts.map(({ id }) => id);
  const known = await purgedAmong(tx, ids.map(remainsOf));
  for (const { id } of await listFacts(tx, null, { ids, withdrawn: true })) known.add(id);
  const fresh = facts.filter(({ id }) => !known.has(id) && known.add(id));
  await registerProjects(
    tx,
    fresh.flatMap(({ project }) => project ?? []),
  );
  await insertFacts(tx, fresh);
  await logChanges(
    tx,
    context.batch,
    fresh.map(({ id }) => ({ kind: "fact", target: id, action: "add" })),
  );
  return fresh;
}

/** For imports: facts exactly as given, with no look for conflicts. Returns those that were new, by their ids. */
export async function writeFacts(context: Context, drafts: FactDraft[]): Promise<Fact[]> {
  const facts = await prepareFacts(context, drafts);
  return context.db.write((tx) => storeFacts(context, tx, facts));
}

export type FactAction = "supersede" | "invalidate" | "retract" | "update" | "undo";

/** The one way to change a stored fact. */
export async function amendFact(
  context: Context,
  tx: Db,
  fact: Fact,
  action: FactAction,
  patch: FactPatch,
): Promise<Fact> {
  const before = Object.fromEntries(Object.keys(patch).map((field) => [field, fact[field as keyof FactPatch]]));
  await patchFact(tx, fact.id, patch, context.batch.time);
  await logChanges(tx, context.batch, [{ kind: "fact", target: fact.id, action, before, after: patch }]);
  return { ...fact, ...patch };
}
