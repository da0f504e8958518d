import * as z from "zod";
import { groupBy } from "../../base/group-by.ts";
import { quote } from "../../base/text/inert.ts";
import { shortened } from "../../base/text/tokens.ts";
import { conversationTitles } from "../../memory/memories/conversations.ts";
import type { Memory, MemoryHead } from "../../memory/memories/memory.ts";
import { listHeads, listMemories } from "../../memory/memories/sql.ts";
import { stepOf } from "../../memory/memories/steps.ts";
import { OUTCOMES } from "../../outside/sources/command-outcome.ts";
import { objectOf } from "../../outside/sources/json.ts";
import { notFound } from "../../store/records/read.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { Item } from "./output.ts";

const TOKENS_SHOWN = 500;
/** A host stamps a prompt a little before or after its hook has run. */
const PROMPT_MS = 30_000;
/** The time of a telling is given in whole seconds. */
const ROUNDING_MS = 999;

const Turn = z.object({
  id: z.string().describe("For `get`"),
  time: z.string().describe("When it was said or run"),
  speaker: z.string().nullable().describe("Null for a step"),
  text: z.string().describe("Its start, if it is long"),
  step: z
    .object({
      command: z.string().describe("As it was run"),
      description: z.string().optional().describe("What the agent said that it does"),
      outcome: z.enum(OUTCOMES).describe("How it ended"),
      exit: z.int().optional().describe("Its exit code, if it failed"),
      error: z.string().optional().describe("The lines that say why it failed"),
    })
    .optional()
    .describe("For a command"),
  told: z.array(Item).describe("What haima handed over after it"),
});

function turnOf(memory: Memory, told: Item[]): z.output<typeof Turn> {
  const { id, time, speaker, text } = memory;
  const turn = { id, time: isoTime(time), speaker, text: shortened(text, TOKENS_SHOWN), told };
  const step = stepOf(memory);
  if (!step) return turn;
  const { command, description, outcome, exit, error } = step;
  return { ...turn, step: { command: shortened(command, TOKENS_SHOWN), description, outcome, exit, error } };
}

/** The turn after which a line was handed over, or -1 if that was before the first. */
function placeOf({ occasion, told_at }: Item, turns: MemoryHead[]): number {
  const time = Date.parse(told_at!);
  if (occasion === "start") return turns.findLastIndex((turn) => turn.time < time);
  const last = turns.findLastIndex((turn) => turn.time <= time + ROUNDING_MS);
  if (occasion === "command") {
    for (let at = last; turns[at]?.kind === "step"; at--)
      if (objectOf(turns[at]!.context?.step).outcome === "failed") return at;
    return last;
  }
  let [nearest, distance] = [last, PROMPT_MS];
  for (const [at, { speaker, time: said }] of turns.entries())
    if (speaker === "user" && Math.abs(said - time) < distance) [nearest, distance] = [at, Math.abs(said - time)];
  return nearest;
}

export const transcript = defineOperation({
  summary: "Read a conversation as it happened: its messages, its steps, and what haima handed over among them",
  access: "read",
  internal: true,
  input: z.strictObject({
    id: Label.describe("The conversation"),
    at: Label.optional().describe("Give the page that holds this message or step"),
    offset: z.int().min(0).optional().describe("Turns to pass over"),
    limit: z.int().min(1).max(1_000).default(200).describe("Most turns"),
  }),
  output: z.object({
    title: z.string().nullable().describe("What its host calls it"),
    agent: z.string().describe("Who had it"),
    project: z.string().nullable().describe("Where it began"),
    told: z.array(Item).describe("What haima handed over before the first turn"),
    turns: z.array(Turn).describe("Oldest first"),
    offset: z.int().describe("Of the first of them"),
    next_offset: z.int().nullable().describe("Of the next page"),
  }),
  async run({ id, at, offset: asked, limit }, context) {
    const { db, caller } = context;
    const heads = await listHeads(db, caller, { chat: id }, { order: "oldest" });
    const conversation = heads[0]?.conversation ?? id;
    const told = await (await import("./history.ts")).lastTold(context, conversation);
    // Its messages may not have been captured yet.
    if (heads.length + told.length === 0) throw notFound(id);
    const placed = groupBy(told, (item) => placeOf(item, heads));
    const found = Math.max(
      0,
      heads.findIndex((head) => head.id === at),
    );
    const offset = asked ?? found - (found % limit);
    const memories = await listMemories(db, caller, { chat: id }, { order: "oldest", limit, offset });
    return {
      title: (await conversationTitles(db, heads.length > 0 ? [conversation] : [])).get(conversation) ?? null,
      agent: heads[0]?.agent ?? told[0]!.agent!,
      project: heads[0]?.project ?? null,
      told: offset === 0 ? (placed.get(-1) ?? []) : [],
      turns: memories.map((memory, index) => turnOf(memory, placed.get(offset + index) ?? [])),
      offset,
      next_offset: offset + limit < heads.length ? offset + limit : null,
    };
  },
  render: ({ turns }) => turns.map(({ speaker, text }) => `${speaker ?? "step"}\n${quote(text)}`).join("\n"),
});
