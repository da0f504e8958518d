import * as z from "zod";
import { shortened } from "../../base/text/tokens.ts";
import { listChanges } from "../../store/records/log.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { standingCorrection } from "./corrections.ts";
import { Attribution, attributionOf } from "./fields.ts";
import { ANY_STATE, type Memory } from "./memory.ts";
import { listMemories, predecessorsOf, requireMemories } from "./sql.ts";
import { correctedBy } from "./table.ts";
import { messagesBeside } from "./timeline.ts";

const MOST_CHANGES = 100;
const PREVIEW_TOKENS = 200;
const VERSION_TOKENS = 4_000;

const Message = Attribution.extend({ text: z.string() });

const Change = z.object({
  action: z.string(),
  fields: z.array(z.string()),
  agent: z.string(),
  time: z.string(),
  old_text: z.string().optional().describe("For a correction: the text that it replaced"),
  new_text: z.string().optional().describe("For a correction: the text that took its place"),
});

function message(memory: Memory): z.output<typeof Message> {
  return { ...attributionOf(memory), text: shortened(memory.text, PREVIEW_TOKENS) };
}

export const memoryHistory = defineOperation({
  summary: "What was done to a memory, and what was said around it",
  internal: true,
  access: "read",
  input: z.strictObject({
    id: Label.describe("The memory"),
    around: z.int().min(0).max(100).default(3).describe("Messages on each side"),
  }),
  output: z.object({
    before: z.array(Message),
    after: z.array(Message),
    changes: z.array(Change).describe("Newest first"),
    current: z.string().nullable().describe("The version that stands now: this, a correction of it, or none"),
  }),
  async run({ id, around }, context) {
    const { db, caller } = context;
    const head = (await requireMemories(context, db, [id]))[0]!;
    const beside = async (side: "before" | "after"): Promise<z.output<typeof Message>[]> =>
      head.conversation ? (await messagesBeside(db, caller, head, side, around)).map(message) : [];
    const changes = await listChanges(db, { targets: [head.id], kind: "memory" }, "newest", MOST_CHANGES);
    const replaced = [...correctedBy(head.context), ...(await predecessorsOf(db, caller, id)).map((old) => old.id)];
    const pairs = changes.map(({ action, after }) =>
      action === "add" ? [replaced[0], id] : action === "supersede" ? [id, after?.supersededBy as string] : [],
    );
    const ids = pairs.flat().filter((one) => one !== undefined);
    const versions = await listMemories(db, caller, { ids, states: ANY_STATE });
    const texts = new Map(versions.map((one) => [one.id, shortened(one.text, VERSION_TOKENS)]));
    const correction = ([from = "", to = ""]: (string | undefined)[]): object | false =>
      texts.has(from) && texts.has(to) && { old_text: texts.get(from), new_text: texts.get(to) };
    return {
      current: head.state === "active" ? id : ((await standingCorrection(db, caller, id)) ?? null),
      before: (await beside("before")).reverse(),
      after: await beside("after"),
      changes: changes.map(({ action, after, agent, time }, at) => ({
        action,
        fields: action === "update" ? Object.keys(after ?? {}) : [],
        agent,
        time: isoTime(time),
        ...correction(pairs[at]!),
      })),
    };
  },
  render: ({ changes }) => changes.map(({ time, agent, action }) => `${time} ${agent}: ${action}`).join("\n"),
});
