import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { CATEGORIES } from "../../base/text/classify.ts";
import { otherVersions, replaceCurrent, standingCorrection } from "../../memory/memories/corrections.ts";
import { Attribution, attributionOf, headline } from "../../memory/memories/fields.ts";
import { requireMemories, versionsOf } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { projectToWrite } from "../../memory/projects/names.ts";
import type { Db } from "../../store/db/database.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendAll, amendEach } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label, Name } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";

/** One version is current afterwards: this one, unless a later one stands. */
async function restore(context: Context, tx: Db, id: string): Promise<void> {
  const head = (await requireMemories(context, tx, [id]))[0]!;
  const { origin, state, kind } = head;
  if (state === "active") return;
  const versions = await versionsOf(tx, origin ? [origin] : []);
  const successor =
    (await standingCorrection(tx, EVERYTHING, id)) ?? versions.find((other) => other.state === "active")?.id ?? null;
  if (state === "superseded" && (successor || kind === "page")) {
    throw new HaimaError(
      "CONFLICT",
      say`A later version stands in the place of ${id}.`,
      "Correct or forget that version.",
    );
  }
  const patch = { state: successor ? "superseded" : "active", supersededBy: successor } as const;
  await amendEach(context, tx, memoryTable, [head], "restore", patch);
  if (!successor) await replaceCurrent(context, tx, context.caller, id, await otherVersions(tx, [id]));
}

export const revise = defineOperation({
  summary: "Pin, refile or recover a memory; its text never changes",
  access: "write",
  input: z.strictObject({
    id: Label.describe("The memory"),
    pinned: z.boolean().optional().describe("Always in wake-up"),
    importance: z.number().min(0).max(1).optional().describe("0 to 1"),
    project: Label.optional().describe("Move it to this project"),
    global: z.boolean().optional().describe("Move it out of any project"),
    topic: Name.optional().describe("Its new topic"),
    category: z.enum(CATEGORIES).optional().describe("Its new category"),
    recover: z
      .boolean()
      .optional()
      .describe("Bring it back after `forget` or `undo`, or once its correction is forgotten"),
  }),
  output: Attribution.extend({ batch: z.string().describe("For `undo`") }),
  commands: [
    { path: "revise", args: ["id"], example: "ID --project shop" },
    {
      path: "pin",
      summary: "Keep a memory in every wake-up",
      args: ["id"],
      flags: [],
      fixed: { pinned: true },
      example: "ID",
    },
    {
      path: "unpin",
      summary: "Let a pinned memory go",
      args: ["id"],
      flags: [],
      fixed: { pinned: false },
      example: "ID",
    },
  ],
  async run({ id, recover, global, project, ...fields }, context) {
    await requireMemories(context, context.db, [id]);
    const moved = global || project ? { project: await projectToWrite(context, global ? null : project) } : {};
    await amendAll(context, memoryTable, [id], "update", { ...fields, ...moved });
    if (recover) await context.db.write((tx) => restore(context, tx, id));
    return { ...attributionOf((await requireMemories(context, context.db, [id]))[0]!), batch: context.batch.id };
  },
  render: (memory, view) => headline(memory, view, memory.topic, memory.category, memory.pinned && "pinned"),
});
