import * as z from "zod";
import { CATEGORIES } from "../../base/text/classify.ts";
import { oneLine } from "../../base/text/inert.ts";
import { cutLabel } from "../../base/text/shorten.ts";
import { dayOf } from "../../base/text/time.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label, Name, Tags } from "../../store/runtime/fields.ts";
import type { View } from "../../store/runtime/operation.ts";
import { isoTime, parseRange } from "../../store/runtime/when.ts";
import { projectToRead } from "../projects/names.ts";
import { withContext } from "./contexts.ts";
import { KINDS, type MemoryFilter, type MemoryHead, STATES } from "./memory.ts";
import { fileToFind } from "./touched.ts";

export const filterFields = {
  project: Label.optional().describe("Only this project"),
  topic: Name.optional().describe("Only this topic"),
  category: z.enum(CATEGORIES).optional().describe("Only this category"),
  kind: z.enum(KINDS).optional().describe("Only this kind of memory"),
  agent: Name.optional().describe("Only what this agent stored"),
  speaker: Label.optional().describe("Only what this person said"),
  chat: Label.optional().describe("Only this conversation, by id or title"),
  source: Label.optional().describe("Only what came from this file"),
  tags: Tags.optional().describe("Only with all these tags"),
  context: z
    .union([z.string(), z.record(z.string(), z.unknown())])
    .optional()
    .describe("Only with this recorded context: branch=main,languages=go, or JSON with dotted paths"),
  since: Label.optional().describe("From this date"),
  until: Label.optional().describe("Up to this date"),
};

/** For reading alone: they reach whole conversations, which nobody should forget by naming a file. */
export const workFields = {
  file: Label.optional().describe("Only work that changed this file or folder"),
  branch: Label.optional().describe("Only work on this git branch"),
};

export type FilterInput = z.output<z.ZodObject<typeof filterFields & typeof workFields>>;

export async function filterOf(context: Context, input: FilterInput): Promise<MemoryFilter> {
  const { topic, category, kind, agent, speaker, chat, source, tags } = input;
  const project = await projectToRead(context, input.project);
  const filter = {
    project,
    topic,
    category,
    kinds: kind && [kind],
    agent,
    speaker,
    chat,
    source,
    tags,
    file: input.file && fileToFind(context.caller.place, input.file),
    branch: input.branch,
    ...parseRange(context, input.since, input.until),
  };
  return input.context ? withContext(context, filter, input.context) : filter;
}

/** How every result describes a memory. */
export const Attribution = z.object({
  id: z.string().describe("For `get`"),
  kind: z.enum([...KINDS, "lesson"]).describe("What it is"),
  source: z.string().nullable().describe("The file or address that it came from"),
  time: z.string().describe("When it was said or written"),
  agent: z.string().describe("Who stored it"),
  project: z.string().nullable().describe("Null when it is global"),
  topic: z.string().describe("Its topic within the project"),
  category: z.enum(CATEGORIES).describe("What sort of statement it is"),
  importance: z.number().describe("Higher ranks higher"),
  tags: z.array(z.string()).describe("Its tags"),
  state: z.enum(STATES).describe("Whether it is current"),
  superseded_by: z.string().optional().describe("The id of its correction"),
  conflicts_with: z
    .string()
    .optional()
    .describe("Another correction of the same memory. Supersede both, or forget one"),
  title: z.string().optional().describe("Its title"),
  url: z.string().optional().describe("Opens a page in Obsidian"),
  speaker: z.string().optional().describe("Who said it"),
  corrected_by: z.string().optional().describe("The agent whose correction stands in place of the speaker's words"),
  conversation: z.string().optional().describe("The id of its conversation"),
  pinned: z.literal(true).optional().describe("It is always in wake-up"),
  private: z.literal(true).optional().describe("Only its author sees it"),
});
export type Attribution = z.output<typeof Attribution>;

export function attributionOf(memory: MemoryHead, rivals?: Map<string, string>): Attribution {
  const { id, kind, source, agent, project, topic, category, importance, tags, state } = memory;
  const attribution: Attribution = {
    id,
    kind,
    source,
    time: isoTime(memory.time),
    agent,
    project,
    topic,
    category,
    importance,
    tags,
    state,
  };
  if (memory.supersededBy) attribution.superseded_by = memory.supersededBy;
  if (rivals?.has(id)) attribution.conflicts_with = rivals.get(id);
  if (memory.title) attribution.title = cutLabel(memory.title);
  if (kind === "page" && typeof memory.context?.url === "string") attribution.url = memory.context.url;
  if (memory.speaker) attribution.speaker = cutLabel(memory.speaker);
  if (memory.speaker && memory.context?.corrects) attribution.corrected_by = agent;
  if (memory.conversation) attribution.conversation = memory.conversation;
  if (memory.pinned) attribution.pinned = true;
  if (memory.private) attribution.private = true;
  return attribution;
}

/** `[id] date · who · where`, on one line whatever the names hold. */
export function headline(memory: Attribution, view: View, ...more: (string | false | undefined)[]): string {
  const tail = (path: string | null): string | null =>
    path && !view.isShell ? path.split(/[/\\]/).slice(-2).join("/") : path;
  const state =
    memory.state === "superseded" && memory.superseded_by ? `superseded by ${memory.superseded_by}` : memory.state;
  const parts = [
    dayOf(Date.parse(memory.time), view.timeZone),
    cutLabel(memory.speaker ?? memory.agent, 100),
    memory.corrected_by && `corrected by ${memory.corrected_by}`,
    tail(memory.project),
    tail(memory.source),
    view.isShell && memory.url,
    ...more,
    state !== "active" && state,
    memory.conflicts_with && `conflicts with ${memory.conflicts_with}`,
  ];
  return oneLine(`[${memory.id}] ${parts.filter(Boolean).join(" · ")}`);
}
