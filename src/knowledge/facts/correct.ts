import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { nameKey } from "../../base/text/names.ts";
import type { Db } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import { selectRecords } from "../../store/records/rows.ts";
import { amendEach, amendOne } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { aliasesOf } from "./aliases.ts";
import { addFact, reopenBehind, requireFacts } from "./conflicts.ts";
import { firstMoment, lastMoment } from "./dates.ts";
import type { Fact, FactDraft } from "./fact.ts";
import { FactOutput, factOutput, renderFact } from "./output.ts";
import { factTable } from "./table.ts";
import { endOf, startOf } from "./validity.ts";
import { prepareFacts, storeFact } from "./write.ts";

const Input = z.strictObject({
  id: Label.describe("The fact"),
  subject: Label.optional().describe("Its right subject"),
  predicate: Label.max(200).optional().describe("Its right predicate"),
  object: Label.optional().describe("Its right value"),
  since: Label.optional().describe(
    "The day within its period on which it changed. Without one, the old fact was never true",
  ),
  from: Label.nullable().optional().describe("Its right first day; null for none"),
  to: Label.nullable().optional().describe("Its right last day; null for none"),
});
type Input = z.output<typeof Input>;

/** The fact as it should be, and whether it takes over from the old one part of the way through. */
function draftOf(context: Context, old: Fact, input: Input): { draft: FactDraft; takesOver: boolean } {
  const { subject = old.subject, predicate = old.predicate, object = old.object, since, from, to } = input;
  if (since !== undefined && from !== undefined)
    throw new HaimaError("INVALID_INPUT", "since and from exclude each other.", "Give one of them.");
  const change = since === undefined ? Number.NaN : firstMoment(context, "since", since, true);
  const takesOver = startOf(old) < change && change < endOf(old);
  const validFrom = takesOver
    ? change
    : from === undefined
      ? old.validFrom
      : from === null
        ? null
        : firstMoment(context, "from", from);
  const validTo = to === undefined ? old.validTo : to === null ? null : lastMoment(context, to);
  const isSameClaim = subject === old.subject && predicate === old.predicate && object === old.object;
  if (isSameClaim && (since !== undefined || (validFrom === old.validFrom && validTo === old.validTo)))
    throw new HaimaError(
      "INVALID_INPUT",
      "That is what the fact says already.",
      "Change one of its three parts, or a date.",
    );
  if ((from !== undefined || to !== undefined) && (validTo ?? Infinity) <= (validFrom ?? -Infinity))
    throw new HaimaError("INVALID_INPUT", "The fact would end before it begins.", "Correct one of the dates.");
  const { project, importance, source, memory, confidence } = old;
  const kept = { project, importance, source, memory, private: old.private, ...(isSameClaim && { confidence }) };
  return { draft: { subject, predicate, object, validFrom, validTo, ...kept }, takesOver };
}

/** What the old fact had ended now ends where its replacement begins. */
async function handOnPredecessors(context: Context, tx: Db, old: Fact, fact: Fact): Promise<void> {
  const ended = await selectRecords(tx, factTable, sql`t.superseded_by = ${old.id} and t.state = 'active'`);
  const isMoved = fact.validFrom !== old.validFrom && fact.validFrom !== null;
  const earlier = ended.find((one) => isMoved && startOf(one) >= startOf(fact));
  if (earlier) {
    const cause = say`The fact would begin before "${earlier.object}", which it replaced.`;
    throw new HaimaError("INVALID_INPUT", cause, "Give a later date, or correct that fact first.");
  }
  const patch = { supersededBy: fact.id, ...(isMoved && { validTo: fact.validFrom }) };
  await amendEach(context, tx, factTable, ended, "update", patch);
}

async function correct(context: Context, input: Input): Promise<Fact> {
  const [old] = (await requireFacts(context, context.db, input.id)) as [Fact];
  const { draft, takesOver } = draftOf(context, old, input);
  const [prepared] = (await prepareFacts(context, [draft])) as [Fact];
  const aliases = await aliasesOf(context);
  const isSameSlot =
    aliases.idOf(old.subject) === aliases.idOf(draft.subject) && nameKey(old.predicate) === nameKey(draft.predicate);
  return context.db.write(async (tx) => {
    const [now] = (await requireFacts(context, tx, input.id)) as [Fact];
    // A fact about something else has rivals of its own. One in the same place takes the old one's among its neighbours.
    const fact = isSameSlot
      ? { ...prepared, supersededBy: prepared.validTo === now.validTo ? now.supersededBy : null }
      : (await addFact(context, { ...draft, id: prepared.id }, { db: tx })).fact;
    if (isSameSlot) await storeFact(context, tx, fact);
    if (takesOver)
      await amendOne(context, tx, factTable, now, "supersede", { validTo: draft.validFrom, supersededBy: fact.id });
    else {
      await (isSameSlot ? handOnPredecessors(context, tx, now, fact) : reopenBehind(context, tx, now));
      await amendOne(context, tx, factTable, now, "retract", { state: "withdrawn" });
    }
    return fact;
  });
}

export const correctFact = defineOperation({
  summary: "Put another fact in a wrong or outdated one's place, with its period and source, as one batch",
  access: "write",
  input: Input,
  output: z.object({ fact: FactOutput.describe("The new fact"), batch: z.string().describe("For `undo`") }),
  commands: [{ path: "kg correct", args: ["id"], example: "f3k9q2w7x4d1nfha --object Ravi --since 2025-03-01" }],
  async run(input, context) {
    const fact = await correct(context, input);
    return { fact: factOutput(context, await aliasesOf(context), fact), batch: context.batch.id };
  },
  render: ({ fact }, view) => `Corrected:\n${renderFact(fact, view)}`,
});
