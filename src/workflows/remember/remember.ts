import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { CATEGORIES } from "../../base/text/classify.ts";
import { cleanText } from "../../base/text/clean.ts";
import { oneLine, quote } from "../../base/text/inert.ts";
import { mentionsIn } from "../../base/text/mentions.ts";
import { withoutPrivate } from "../../base/text/private-tag.ts";
import { dayOf } from "../../base/text/time.ts";
import { listFacts } from "../../knowledge/facts/sql.ts";
import { statementOf } from "../../knowledge/facts/validity.ts";
import { ENTRY_ID } from "../../knowledge/library/entry.ts";
import { chatId } from "../../memory/memories/conversations.ts";
import { rivalsOf } from "../../memory/memories/corrections.ts";
import { Attribution, attributionOf, headline } from "../../memory/memories/fields.ts";
import { ANY_STATE, type Draft, type MemoryHead } from "../../memory/memories/memory.ts";
import {
  describeRedactions,
  KeepSecrets,
  MOST_REDACTIONS_LISTED,
  mayKeepSecrets,
  Redaction,
} from "../../memory/memories/redactions.ts";
import { listHeads, listMemories, requireMemories } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { writeMemories } from "../../memory/memories/write.ts";
import { projectToWrite } from "../../memory/projects/names.ts";
import { embeddingOutage } from "../../memory/vectors/backlog.ts";
import type { Db } from "../../store/db/database.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendEach, isSame } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Extras, Label, Name, Tags } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime, parseWhen } from "../../store/runtime/when.ts";
import { contradictedEntries, retireEntries } from "./contradicted.ts";
import { justRemembered, probablyReplaced } from "./similar.ts";

const LONGEST_NOTE = 2_000_000;

const Input = z.strictObject({
  text: z.string().max(LONGEST_NOTE).describe("Kept verbatim"),
  project: Label.optional().describe("Default: the current one"),
  global: z.boolean().optional().describe("For every project"),
  topic: Name.optional().describe("Detected if left out"),
  category: z.enum(CATEGORIES).optional().describe("Detected if left out"),
  tags: Tags.optional().describe("Labels to filter by"),
  importance: z.number().min(0).max(1).optional().describe("0 to 1"),
  pinned: z.boolean().optional().describe("Always in wake-up"),
  private: z.boolean().optional().describe("Only you see it"),
  supersedes: z.array(Label).max(100).optional().describe("Ids that this corrects"),
  kind: z.enum(["note", "diary", "reflection"]).default("note").describe("A diary entry is listed under its agent"),
  speaker: Label.optional().describe("Who said it, for a logged message"),
  chat: Label.optional().describe("The conversation that it was said in"),
  time: Label.optional().describe("When it happened or was said; default now"),
  source: Label.optional().describe("Where it came from"),
  context: Extras.optional().describe("Your own keys, as JSON"),
  keep_secrets: KeepSecrets,
});

async function draftOf(context: Context, input: z.output<typeof Input>, old: MemoryHead | undefined): Promise<Draft> {
  const { text, speaker, chat, source, category } = input;
  const shown = withoutPrivate(text).text;
  if (shown !== text && !shown.trim())
    throw new HaimaError(
      "INVALID_INPUT",
      "text: all of it is marked <private>.",
      "Leave the words to keep outside the tag.",
    );
  const { directory, project: repository, branch, platform } = context.caller.place;
  const project = await projectToWrite(context, input.global ? null : (input.project ?? old?.project));
  const isPrivate = input.private ?? old?.private;
  const said = old?.kind === "message" && !chat ? old : undefined;
  return {
    id: context.newId("m"),
    kind: speaker || chat || said ? "message" : input.kind,
    text,
    project,
    category,
    source: source ? (await cleanText(source)).text : old?.source,
    title: old?.kind === "message" ? undefined : old?.title,
    speaker: speaker ?? said?.speaker ?? (chat && context.caller.agent),
    conversation: chat
      ? chatId(project, (isPrivate ? context.caller.agent : "") + (context.caller.user ?? ""), chat)
      : said?.conversation,
    time: input.time === undefined ? said?.time : parseWhen(context, "time", input.time).from,
    // A correction stands where the original stood, unless told otherwise.
    topic: input.topic ?? old?.topic,
    tags: input.tags ?? old?.tags,
    importance: input.importance ?? old?.importance,
    pinned: input.pinned ?? old?.pinned,
    private: isPrivate,
    keepsSecrets: mayKeepSecrets(context.caller, input.keep_secrets),
    context: {
      directory,
      repository,
      branch,
      platform,
      ...mentionsIn(shown),
      ...input.context,
      corrects: input.supersedes?.length ? input.supersedes : undefined,
    },
  };
}

/** Whether a correction would differ from the current memory in nothing but its id. An editor may change line endings. */
async function saysTheSame(
  context: Context,
  draft: Draft,
  old: MemoryHead,
  input: z.output<typeof Input>,
): Promise<boolean> {
  const fields = ["project", "topic", "category", "tags", "importance", "pinned", "private", "source", "time"] as const;
  const isRefiled = fields.some((name) => draft[name] !== undefined && !isSame(draft[name], old[name]));
  if (isRefiled || input.context || input.speaker || input.chat || old.kind === "page") return false;
  const [current] = await listMemories(context.db, context.caller, { ids: [old.id] });
  const plain = (text: string): string => text.replaceAll("\r", "").trimEnd();
  return current !== undefined && plain(current.text) === plain((await cleanText(draft.text, draft.keepsSecrets)).text);
}

function requireCurrent(old: MemoryHead, draft: Draft): void {
  if (old.state === "superseded" && old.supersededBy && old.supersededBy !== draft.id) {
    throw new HaimaError(
      "CONFLICT",
      say`${old.id} was already superseded by ${old.supersededBy}.`,
      say`Read ${old.supersededBy}, and supersede that.`,
    );
  }
  if (old.kind === "page")
    throw new HaimaError(
      "INVALID_INPUT",
      say`${old.id} is a page, which its file decides.`,
      "Change it with write_page.",
    );
  if (draft.private && !old.private) {
    throw new HaimaError(
      "INVALID_INPUT",
      say`A private memory cannot supersede ${old.id}, which is shared.`,
      "Leave out `private` or `supersedes`.",
    );
  }
}

/** The note is stored even where the index is damaged, and an error would make its writer send it again. */
function noSuggestions(error: unknown): never[] {
  if (error instanceof HaimaError) return [];
  throw error;
}

export const remember = defineOperation({
  summary: "Store a note or a message, verbatim",
  access: "write",
  input: Input,
  output: Attribution.extend({
    secrets: z.int().describe("How many were redacted"),
    redactions: z.array(Redaction).optional().describe("The secrets that were kept out"),
    batch: z.string().describe("For `undo`"),
    unchanged: z.literal(true).optional().describe("The correction said the same, so no new version was made"),
    similar: z
      .array(Attribution.extend({ text: z.string().describe("What it says") }))
      .describe("Notes that this one probably replaces"),
    contradicts: z
      .array(
        z.object({
          id: z.string().describe("For `get`"),
          text: z.string().describe("What it says"),
          time: z.string().describe("When it was said"),
        }),
      )
      .optional()
      .describe("Library entries that this one may contradict. `supersedes` takes their ids too"),
    fallen_facts: z
      .array(z.string())
      .optional()
      .describe("Facts that rested on what this corrects, and no longer hold"),
    degraded: z.string().optional().describe("What a missing or failing model left undone"),
  }),
  tool: {
    description:
      "Store a decision, preference, fix or fact worth keeping. Write it to stand alone, in the user's language.",
    fields: ["text", "project", "global", "topic", "tags", "importance", "pinned", "private", "supersedes", "kind"],
  },
  commands: [{ path: "remember", args: ["text..."], example: "We deploy on Tuesdays --pinned" }],
  async run(input, context) {
    if (!/\S/.test(input.text)) {
      const next = input.supersedes?.length ? "Write the new text, or forget the old one." : "Write what to remember.";
      throw new HaimaError("INVALID_INPUT", "The text is blank.", next);
    }
    const entries = (input.supersedes ?? []).filter((id) => ENTRY_ID.test(id));
    const named = (input.supersedes ?? []).filter((id) => !entries.includes(id));
    const olds = named.length > 0 ? await requireMemories(context, context.db, named) : [];
    const old = olds.find((memory) => memory.private) ?? olds.find(({ id }) => id === named[0]);
    // Correcting one side of a conflict settles it.
    const rivals = [...(await rivalsOf(context.db, context.caller, named)).values()].flat();
    let supersedes = [...new Set([...named, ...rivals])];
    const draft = await draftOf(context, { ...input, supersedes }, old);
    const corrects = old !== undefined || entries.length > 0;
    const isUnchanged = olds.length === 1 && (await saysTheSame(context, draft, old!, input));
    if (isUnchanged) [draft.id, supersedes] = [old!.id, supersedes.filter((id) => id !== old!.id)];
    else if (corrects) draft.id = (await justRemembered(context, draft, supersedes)) ?? draft.id;
    const resting = old ? await listFacts(context.db, context.caller, { memories: supersedes }) : [];
    const alongside = async (tx: Db): Promise<void> => {
      const replaced = old ? await requireMemories(context, tx, supersedes) : [];
      for (const memory of replaced) requireCurrent(memory, draft);
      const patch = { state: "superseded", supersededBy: draft.id } as const;
      await amendEach(context, tx, memoryTable, replaced, "supersede", patch);
      if (entries.length > 0) await retireEntries(context, tx, entries, draft);
    };
    const writing = writeMemories(context, [draft], {
      conversations: input.chat ? [{ id: draft.conversation!, title: input.chat }] : [],
      alongside: corrects ? alongside : undefined,
    });
    // Side by side, since each makes its own trips to a database server. A correction may retire entries first.
    const [[written], alike, contradicted] = await Promise.all([
      writing,
      probablyReplaced(context, draft).catch(noSuggestions),
      Promise.resolve(corrects && writing).then(() => contradictedEntries(context, draft).catch(noSuggestions)),
    ]);
    const memory =
      written!.stored ?? (await listHeads(context.db, EVERYTHING, { ids: [written!.id], states: ANY_STATE }))[0];
    if (!memory)
      throw new HaimaError("CONFLICT", "This very message was purged, so it is not stored again.", "Leave it out.");
    const similar = alike.map((found) => ({ ...attributionOf(found.memory), text: found.text }));
    const contradicts = contradicted.map(({ id, text, time }) => ({
      id,
      text,
      time: isoTime(time),
    }));
    const standing = resting.length > 0 ? await listFacts(context.db, context.caller, { memories: supersedes }) : [];
    const fallen = resting.filter(({ id }) => !standing.some((fact) => fact.id === id));
    const degraded = await embeddingOutage(context);
    return {
      ...attributionOf(memory),
      secrets: written!.secrets,
      ...(written!.redactions && { redactions: written!.redactions.slice(0, MOST_REDACTIONS_LISTED) }),
      batch: context.batch.id,
      ...(isUnchanged && { unchanged: true as const }),
      similar,
      ...(contradicts.length > 0 && { contradicts }),
      ...(fallen.length > 0 && { fallen_facts: fallen.map((fact) => statementOf(fact, context.config.time_zone)) }),
      ...(degraded && { degraded }),
    };
  },
  render: (
    { id, project, topic, category, secrets, redactions, similar, contradicts = [], fallen_facts, degraded, unchanged },
    view,
  ) =>
    [
      unchanged
        ? `${id} says that already, and stays.`
        : `Remembered ${id} (${project ?? "global"}, ${topic}, ${category}).${secrets ? ` Redacted ${describeRedactions(secrets, redactions)}.` : ""}`,
      ...(degraded ? [degraded] : []),
      ...(fallen_facts
        ? [
            "These facts rested on the old text. Record again any that still holds:",
            ...fallen_facts.map((fact) => quote(oneLine(fact))),
          ]
        : []),
      ...(similar.length + contradicts.length > 0
        ? [`It may replace these. If so, repeat this call with their ids in supersedes.`]
        : []),
      ...similar.map((memory) => `${headline(memory, view)}\n${quote(memory.text)}`),
      ...contradicts.map(
        ({ id, time, text }) => `[${id}] ${dayOf(Date.parse(time), view.timeZone)} · library\n${quote(text)}`,
      ),
    ].join("\n"),
  shown: ({ id }) => [id],
});
