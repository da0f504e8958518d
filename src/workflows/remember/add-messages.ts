import * as z from "zod";
import { groupBy } from "../../base/group-by.ts";
import { cleanText } from "../../base/text/clean.ts";
import { plural } from "../../base/text/plural.ts";
import { shorten } from "../../base/text/shorten.ts";
import { chatId } from "../../memory/memories/conversations.ts";
import { ANY_STATE, type Draft } from "../../memory/memories/memory.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import { writeMemories } from "../../memory/memories/write.ts";
import { projectToWrite } from "../../memory/projects/names.ts";
import { withoutInjected } from "../../outside/sources/injected.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { parseWhen } from "../../store/runtime/when.ts";

const MOST_MESSAGES = 10_000;
const TITLE_TOKENS = 20;
const LONGEST_MESSAGE = 2_000_000;
/** Instructions and tools' results are the program's, and nothing that was said. */
const UNSPOKEN = ["system", "developer", "tool", "function"];
const SPEAKERS = new Map([
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["ai", "assistant"],
  ["model", "assistant"],
]);

const Part = z.looseObject({
  type: z.string().describe("Only parts of the type `text` are stored"),
  text: z.string().max(LONGEST_MESSAGE).optional().describe("What was said"),
});

// Not strict, since frameworks keep ids and metadata on their messages.
const Message = z.object({
  role: Label.describe("`user`, `assistant` or a name. System messages and tools' results are left out"),
  content: z.union([z.string().max(LONGEST_MESSAGE), z.array(Part), z.null()]).describe("The text, or its parts"),
  time: Label.optional().describe("When it was said; default now"),
});

function contentText(content: z.output<typeof Message>["content"]): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.map(({ type, text = "" }) => (type === "text" ? text : "")).join("");
}

/**
 * How many of `given` retell what is `stored`. A program may send the whole conversation, its latest few messages or
 * only the new turn, and "yes" in a new turn is a new message although the same word is stored.
 */
function retold(given: string[], stored: string[]): number {
  if (given[0] === stored[0]) return given.length;
  let best = { end: 0, length: 0 };
  for (let end = 1; end <= given.length; end++) {
    let length = 0;
    while (length < end && given[end - 1 - length] === stored.at(-1 - length)) length++;
    if (length > best.length) best = { end, length };
  }
  if (best.length > 0) return best.end;
  const pairs = new Set(stored.slice(1).map((message, at) => `${stored[at]}\0${message}`));
  return given.slice(1).some((message, at) => pairs.has(`${given[at]}\0${message}`)) ? given.length : 0;
}

export const addMessages = defineOperation({
  summary: "Store a conversation's messages; one that was sent before is stored once",
  access: "write",
  input: z.strictObject({
    chat: Label.optional().describe("The conversation's name or id; default: its first message"),
    messages: z.array(Message).max(MOST_MESSAGES).describe("Oldest first: all of them, the latest few or the new turn"),
    project: Label.optional().describe("Default: the current one"),
    global: z.boolean().optional().describe("For every project"),
  }),
  output: z.object({
    conversation: z.string().nullable().describe("Its id, for `get`. Null if nothing was said"),
    added: z.int().describe("How many messages were new"),
    ids: z.array(z.string()).describe("Of the new messages"),
    secrets: z.int().describe("How many were redacted"),
    batch: z.string().describe("For `undo`"),
  }),
  async run(input, context) {
    const project = await projectToWrite(context, input.global ? null : input.project);
    const said: Pick<Draft, "speaker" | "text" | "time">[] = [];
    const wordings: string[] = [];
    for (const { role, content, time } of input.messages) {
      const text = withoutInjected(contentText(content));
      const stored = (await cleanText(text)).text;
      if (UNSPOKEN.includes(role.toLowerCase()) || !stored.trim()) continue;
      const speaker = SPEAKERS.get(role.toLowerCase()) ?? role;
      said.push({ speaker, text, time: time === undefined ? undefined : parseWhen(context, "time", time).from });
      wordings.push(`${speaker}\0${stored}`);
    }
    const batch = context.batch.id;
    if (said.length === 0) return { conversation: null, added: 0, ids: [], secrets: 0, batch };
    const title = input.chat ?? shorten(wordings[0]!.split("\0")[1]!, TITLE_TOKENS);
    const conversation = chatId(project, context.caller.user ?? "", title);
    const filter = { chat: conversation, kinds: ["message" as const], states: ANY_STATE };
    const stored = (await listMemories(context.db, context.caller, filter)).map(
      ({ speaker, text }) => `${speaker}\0${text}`,
    );
    const known = retold(wordings, stored);
    // A message's id says which repeat of its words it is, so a purged one stays out when it is sent again.
    let repeats = new Map<string, number>();
    const drafts = said.map((message, at): Draft => {
      if (at === known) repeats = new Map([...groupBy(stored, String)].map(([wording, all]) => [wording, all.length]));
      const repeat = repeats.get(wordings[at]!) ?? 0;
      repeats.set(wordings[at]!, repeat + 1);
      const key = `${conversation} ${message.speaker} ${message.time === undefined ? repeat : `@${message.time}`}`;
      return { ...message, kind: "message", key, project, conversation };
    });
    const written = await writeMemories(context, drafts, { conversations: [{ id: conversation, title }] });
    const ids = written.filter(({ outcome }) => outcome === "added").map(({ id }) => id);
    return { conversation, added: ids.length, ids, secrets: written.reduce((sum, one) => sum + one.secrets, 0), batch };
  },
  render: ({ added }) => `Added ${plural(added, "message")}.`,
  shown: ({ ids }) => ids,
});
