import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { plural } from "../../base/text/plural.ts";
import { Label, Name } from "../runtime/fields.ts";
import { defineOperation } from "../runtime/operation.ts";
import { isoTime, parseRange } from "../runtime/when.ts";
import type { BatchSummary } from "./batches.ts";
import { listBatches, markPassed, passedAmong } from "./batches.ts";
import { undoBatch } from "./undo.ts";

const MOST_BATCHES = 1_000_000;

export const BatchOutput = z.object({
  id: z.string().describe("For `undo`"),
  agent: z.string().describe("Who made it"),
  operation: z.string().describe("The request that made it"),
  time: z.string().describe("When"),
  changes: z.int().describe("How many it holds"),
  undone: z.boolean().describe("It was taken back"),
  reversible: z.boolean().describe("False for a purge, and for a batch whose records were all purged"),
});

export function batchOutput(batch: BatchSummary): z.output<typeof BatchOutput> {
  return { ...batch, time: isoTime(batch.time) };
}

export const undo = defineOperation({
  summary: "Reverse a batch of writes, or all of an agent's; by default your last",
  access: "write",
  input: z.strictObject({
    batch: Label.optional().describe("A batch's id, from a write or from `browse batches`"),
    agent: Name.optional().describe("Every batch of this agent"),
    since: Label.optional().describe("With `agent`: only from this date"),
    dry_run: z.boolean().optional().describe("List the batches, and change nothing"),
  }),
  output: z.object({
    batches: z.array(BatchOutput).describe("Those that were listed or undone"),
    undone: z.int().describe("How many changes were taken back"),
    skipped: z.int().describe("Changes that were overtaken by later ones, or cannot be reversed"),
    batch: z.string().nullable().describe("This undo, which can itself be undone"),
  }),
  commands: [{ path: "undo", args: ["batch"], example: "--agent codex --since today" }],
  async run({ batch: id, agent, since, dry_run }, context) {
    const { caller } = context;
    const isOwner = caller.access === "owner" && !caller.projects;
    if (agent && agent !== caller.agent && !isOwner) {
      throw new HaimaError("FORBIDDEN", "Only an owner may undo another agent's writes.", "Use an owner's token.");
    }
    // A retry must not go on to the batch before.
    const [earlier] = id || agent ? [] : await listBatches(context.db, { id: context.batch.id }, 1);
    if (earlier) return { batches: [], undone: earlier.changes, skipped: 0, batch: earlier.id };
    const author = agent ?? (id && isOwner ? undefined : caller.agent);
    const listed = await listBatches(
      context.db,
      { id, agent: author, scope: context.batch.scope, ...parseRange(context, since, undefined) },
      id || agent ? MOST_BATCHES : 200,
    );
    // By its id a batch is tried again, since what had overtaken it may be gone.
    const open = listed.filter((batch) => id || (!batch.undone && batch.operation !== "undo"));
    const passed = await passedAmong(context.db, id || agent ? [] : open.map((batch) => batch.id));
    const batches = id || agent ? open : open.filter((batch) => !passed.has(batch.id)).slice(0, 1);
    if (listed.length === 0)
      throw new HaimaError("NOT_FOUND", "There is nothing to undo.", "`haima browse batches` lists what was written.");
    if (dry_run) return { batches: batches.map(batchOutput), undone: 0, skipped: 0, batch: null };
    let undone = 0;
    for (const batch of batches) {
      const reversed = batch.reversible ? await undoBatch(context, batch.id) : 0;
      if (reversed > 0) batch.undone = true;
      else await context.db.write((tx) => markPassed(tx, context.batch, batch.id));
      undone += reversed;
    }
    const total = batches.reduce((sum, batch) => sum + batch.changes, 0);
    return {
      batches: batches.map(batchOutput),
      undone,
      skipped: Math.max(0, total - undone),
      batch: undone ? context.batch.id : null,
    };
  },
  render: ({ batches, undone, skipped }, _view, input) =>
    [
      ...batches
        .slice(0, 20)
        .map(
          (batch) => `${batch.id} ${batch.time} ${batch.agent} ${batch.operation}: ${plural(batch.changes, "change")}`,
        ),
      input().dry_run
        ? `Would undo ${plural(batches.length, "batch", "batches")}.`
        : `Undid ${plural(undone, "change")}.`,
      ...(batches.some(({ operation }) => operation === "sync")
        ? ["What a sync added is gone only from this store, until it syncs again. `haima unsync FOLDER` stops that."]
        : []),
      ...(skipped ? [`${skipped} had been overtaken or cannot be reversed.`] : []),
    ].join("\n"),
});
