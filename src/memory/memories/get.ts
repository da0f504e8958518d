import * as z from "zod";
import { quote } from "../../base/text/inert.ts";
import { dayOf } from "../../base/text/time.ts";
import { fitTokens } from "../../base/text/tokens.ts";
import type { Readable } from "../../store/records/kind.ts";
import { lastChange } from "../../store/records/log.ts";
import { notFound, readRecord } from "../../store/records/read.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { defineService } from "../../store/runtime/context.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { rivalCorrections } from "./corrections.ts";
import { Attribution, attributionOf, headline } from "./fields.ts";
import type { MemoryHead } from "./memory.ts";
import { ANY_STATE, DEFAULT_IMPORTANCE } from "./memory.ts";
import { sonarLine } from "./sonar.ts";
import { listHeads, listMemories, predecessorsOf } from "./sql.ts";

const CONTEXT_CHARACTERS = 4_000;

/** A reader asks for one page after another, and each would cost the whole conversation. */
const lastRead = defineService((): { key?: string; conversation?: Readable } => ({}));

async function readConversation(context: Context, id: string): Promise<Readable | undefined> {
  const { db, caller, config } = context;
  const [kept, key] = [lastRead(context), JSON.stringify([id, caller, config.time_zone, await lastChange(db)])];
  if (kept.key === key) return kept.conversation;
  const messages = await listMemories(db, caller, { chat: id, withoutSteps: true }, { order: "spoken" });
  const text = messages
    .map(({ time, speaker, text }) => `${dayOf(time, config.time_zone)} ${speaker}: ${text}`)
    .join("\n\n");
  const conversation = messages[0] && { id: messages[0].conversation!, kind: "conversation", text };
  return Object.assign(kept, { key, conversation }).conversation;
}

/** The keys that fit beside a page of text. `list_memories` gives them all. */
function contextWithin(context: MemoryHead["context"], budget: number): MemoryHead["context"] {
  let room = Math.max(CONTEXT_CHARACTERS, budget * 4);
  const entries = Object.entries(context ?? {}).map((entry) => {
    const size = JSON.stringify(entry).length;
    if (size > room) return [entry[0], `(${size} characters)`];
    room -= size;
    return entry;
  });
  return context && Object.fromEntries(entries);
}

export async function readById(context: Context, id: string): Promise<Readable> {
  const found = (await readRecord(context, id)) ?? (await readConversation(context, id));
  if (!found) throw notFound(id);
  return found;
}

export const get = defineOperation({
  summary: "Read a memory, conversation or page in full",
  access: "read",
  input: z.strictObject({
    id: Label.describe("Any id or page name"),
    offset: z.int().min(0).default(0).describe("Where to start"),
    budget: z.int().min(10).max(20_000).default(4_000).describe("Tokens of text"),
    sonar: z.boolean().optional().describe("A one-line digest instead"),
  }),
  output: z.object({
    id: z.string().describe("Of what was read"),
    kind: z.string().describe("What it is"),
    text: z.string().describe("One part of its text"),
    offset: z.int().describe("Where that part starts"),
    remaining: z.int().describe("Characters after this page"),
    next_offset: z.int().nullable().describe("Where the next page starts; null at the end"),
    memory: Attribution.extend({
      context: z.record(z.string(), z.unknown()).nullable().describe("The keys that its writer added"),
      supersedes: z.array(z.string()).describe("The ids of what it corrected"),
    })
      .optional()
      .describe("Where a memory is from"),
  }),
  tool: { description: "Read the full text behind an id, in pages.", fields: ["id", "offset", "budget", "sonar"] },
  commands: [{ path: "get", args: ["id"], example: "ID --budget 500" }],
  async run({ id, offset, budget, sonar }, context) {
    const { memory: holder, ...found } = await readById(context, id);
    const [memory] = holder ? await listHeads(context.db, EVERYTHING, { ids: [holder], states: ANY_STATE }) : [];
    if (sonar) found.text = await sonarLine({ title: null, importance: DEFAULT_IMPORTANCE, ...memory, ...found });
    const from = /[\udc00-\udfff]/.test(found.text[offset] ?? "") ? offset - 1 : Math.min(offset, found.text.length);
    const text = fitTokens(found.text.slice(from), budget);
    const remaining = found.text.length - from - text.length;
    const page = { ...found, text, offset: from, remaining, next_offset: remaining > 0 ? from + text.length : null };
    if (!memory) return page;
    const supersedes = (await predecessorsOf(context.db, context.caller, memory.id)).map((head) => head.id);
    const rivals = await rivalCorrections(context.db, context.caller, [memory]);
    return {
      ...page,
      memory: { ...attributionOf(memory, rivals), context: contextWithin(memory.context, budget), supersedes },
    };
  },
  render: ({ id, kind, text, memory, remaining, next_offset }, view) =>
    [
      memory ? headline(memory, view, memory.conversation && `in ${memory.conversation}`) : `[${id}] ${kind}`,
      quote(text.trimEnd()),
      ...(remaining > 0 ? [`${remaining} characters remain; continue at offset ${next_offset}.`] : []),
    ].join("\n"),
  shown: ({ id }) => [id],
});
