import * as z from "zod";
import { CATEGORIES } from "../../base/text/classify.ts";
import { Attribution, attributionOf, headline } from "../../memory/memories/fields.ts";
import { requireMemories, versionsOf } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { projectToWrite } from "../../memory/projects/names.ts";
import { amendAll } from "../../store/records/write.ts";
import { Label, Name } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";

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
    recover: z.boolean().optional().describe("Bring it back after `forget`"),
  }),
  output: Attribution.extend({ batch: z.string() }),
  commands: [
    { path: "revise", args: ["id"] },
    { path: "pin", summary: "Keep a memory in every wake-up", args: ["id"], flags: [], fixed: { pinned: true } },
    { path: "unpin", summary: "Let a pinned memory go", args: ["id"], flags: [], fixed: { pinned: false } },
  ],
  async run({ id, recover, global, project, ...fields }, context) {
    const heads = await requireMemories(context, context.db, [id]);
    const moved = global || project ? { project: await projectToWrite(context, global ? null : project) } : {};
    await amendAll(context, memoryTable, [id], "update", { ...fields, ...moved });
    const { origin, state, supersededBy } = heads[0]!;
    if (recover && !(state === "superseded" && supersededBy)) {
      const versions = await versionsOf(context.db, origin ? [origin] : []);
      const successor = supersededBy ?? versions.find((head) => head.state === "active" && head.id !== id)?.id ?? null;
      const patch = { state: successor ? "superseded" : "active", supersededBy: successor } as const;
      await amendAll(context, memoryTable, [id], "restore", patch);
    }
    return { ...attributionOf((await requireMemories(context, context.db, [id]))[0]!), batch: context.batch.id };
  },
  render: (memory, view) => headline(memory, view, memory.topic, memory.category, memory.pinned && "pinned"),
});
