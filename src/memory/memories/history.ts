import * as z from "zod";
import { fitTokens } from "../../base/text/tokens.ts";
import { listChanges } from "../../store/records/log.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { Attribution, attributionOf } from "./fields.ts";
import type { Memory } from "./memory.ts";
import { requireMemories } from "./sql.ts";
import { messagesBeside } from "./timeline.ts";

const MOST_CHANGES = 100;
const PREVIEW_TOKENS = 200;

const Message = Attribution.extend({ text: z.string() });

function message(memory: Memory): z.output<typeof Message> {
  const start = fitTokens(memory.text, PREVIEW_TOKENS);
  return { ...attributionOf(memory), text: start === memory.text ? start : `${start}…` };
}

export const memoryHistory = defineOperation({
  summary: "What was done to a memory, and what was said around it",
  access: "read",
  input: z.strictObject({
    id: Label.describe("The memory"),
    around: z.int().min(0).max(100).default(3).describe("Messages on each side"),
  }),
  output: z.object({
    before: z.array(Message),
    after: z.array(Message),
    changes: z
      .array(z.object({ action: z.string(), fields: z.array(z.string()), agent: z.string(), time: z.string() }))
      .describe("Newest first"),
  }),
  async run({ id, around }, context) {
    const { db, caller } = context;
    const head = (await requireMemories(context, db, [id]))[0]!;
    const beside = async (side: "before" | "after"): Promise<z.output<typeof Message>[]> =>
      head.conversation ? (await messagesBeside(db, caller, head, side, around)).map(message) : [];
    const changes = await listChanges(db, { targets: [head.id], kind: "memory" }, "newest", MOST_CHANGES);
    return {
      before: (await beside("before")).reverse(),
      after: await beside("after"),
      changes: changes.map(({ action, after, agent, time }) => ({
        action,
        fields: action === "update" ? Object.keys(after ?? {}) : [],
        agent,
        time: isoTime(time),
      })),
    };
  },
  render: ({ changes }) => changes.map(({ time, agent, action }) => `${time} ${agent}: ${action}`).join("\n"),
});
