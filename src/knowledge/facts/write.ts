import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { cleanText } from "../../base/text/clean.ts";
import { oneLine } from "../../base/text/inert.ts";
import { isSecretByName, REDACTED } from "../../base/text/redaction.ts";
import { ANY_STATE, DEFAULT_IMPORTANCE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { requireProject } from "../../memory/projects/names.ts";
import type { Db } from "../../store/db/database.ts";
import { findRecords } from "../../store/records/rows.ts";
import { idDigest, purgedAmong, purgeTimes } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { addRecords } from "../../store/records/write.ts";
import { normaliseName } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Fact, FactDraft } from "./fact.ts";
import { factTable } from "./table.ts";

/** PostgreSQL indexes no more than about 2,700 bytes, and a fact's three parts share one index. */
const LONGEST_CLAIM_BYTES = 2_400;

/** Redacted. `db → password → hunter2` is a secret only when its parts are read together. */
async function cleanValueOf(name: string, value: string): Promise<string> {
  return (await isSecretByName(name, value)) ? REDACTED : (await cleanText(value)).text;
}

/** Redacts and completes drafts. One that rests on a memory takes that memory's project and privacy. */
export async function prepareFacts(context: Context, drafts: FactDraft[], db: Db = context.db): Promise<Fact[]> {
  const ids = drafts.flatMap((draft) => draft.memory ?? []);
  const sources = new Map((await listHeads(db, EVERYTHING, { ids, states: ANY_STATE })).map((m) => [m.id, m]));
  const purged = await purgeTimes(db, ids.map(idDigest));
  const facts: Fact[] = [];
  for (const draft of drafts.filter(({ memory }) => !memory || !purged.has(idDigest(memory)))) {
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
      const cause = say`A fact is limited to ${LONGEST_CLAIM_BYTES} bytes, and "${fact.subject.slice(0, 40)}" has more.`;
      throw new HaimaError("TOO_LARGE", cause, "Store the text with remember, and keep the fact short.");
    }
    requireProject(context.caller, fact.project);
    facts.push(fact);
  }
  return facts;
}

/** False when it is here already, as after a retry, or was purged. */
export async function storeFact(context: Context, tx: Db, fact: Fact): Promise<boolean> {
  const isKnown =
    (await findRecords(tx, factTable, EVERYTHING, [fact.id])).length + (await purgedAmong(tx, factTable, [fact])).size >
    0;
  if (!isKnown) await addRecords(context, tx, factTable, [fact]);
  return !isKnown;
}
