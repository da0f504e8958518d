import * as z from "zod";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { projectToRead, projectToWrite } from "../../memory/projects/names.ts";
import { notFound, readRecord } from "../../store/records/read.ts";
import { findRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { addRecords, amendOne } from "../../store/records/write.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { dismissalRecord, wordingsOf } from "./dismissal.ts";
import { itemsTold } from "./history.ts";
import { Item, REASONS } from "./output.ts";
import { renderTold } from "./text.ts";

export const told = defineOperation({
  summary: "What conversations were told unasked, newest first",
  access: "read",
  internal: true,
  input: z.strictObject({
    conversation: Label.optional().describe("Only this one"),
    project: Label.optional().describe("Only in this project"),
    recalled: z.boolean().optional().describe("Leave out the lines of wake-up"),
    limit: z.int().min(1).max(500).default(50).describe("Most lines"),
  }),
  output: z.object({ items: z.array(Item).describe("The lines") }),
  run: async ({ limit, project, ...filter }, context) => ({
    items: await itemsTold(context, { ...filter, project: await projectToRead(context, project) }, limit),
  }),
  render: ({ items }, view) => renderTold(items, view),
});

export const dismiss = defineOperation({
  summary: "Mark a recalled line as wrong or unhelpful, so that it is not offered again",
  access: "write",
  input: z.strictObject({
    id: Label.describe("The id beside the line"),
    reason: z.enum(REASONS).default("unhelpful").describe("What is the matter with it"),
  }),
  output: z.object({
    id: z.string().describe("The line's id"),
    reason: z.enum(REASONS).describe("As it was marked"),
    batch: z.string().describe("For `undo`"),
  }),
  commands: [{ path: "dismiss", args: ["id"], example: "m4k2x9q7w1c5n8ab --reason wrong" }],
  async run({ id: target, reason }, context) {
    const { db, caller, batch } = context;
    const [line] = await itemsTold(context, { target }, 1);
    const [memory] = await listHeads(db, caller, { ids: [target], states: ANY_STATE });
    if (!line && !memory && !(await readRecord(context, target))) throw notFound(target);
    const project = await projectToWrite(context, memory?.project);
    const id = derivedId("d", target);
    await db.write(async (tx) => {
      const [known] = await findRecords(tx, dismissalRecord, EVERYTHING, [id]);
      if (known) return amendOne(context, tx, dismissalRecord, known, "update", { state: "active", reason });
      const wording = wordingsOf(line?.text ?? "").join(" ") || null;
      const whose = { agent: caller.agent, project, private: memory?.private ?? false };
      return addRecords(context, tx, dismissalRecord, [
        { id, state: "active", reason, target, wording, ...whose, time: batch.time },
      ]);
    });
    return { id: target, reason, batch: batch.id };
  },
  render: ({ id, batch }) =>
    say`${id} will not be offered again. Search still finds it. To take this back: haima undo ${batch}`,
});
