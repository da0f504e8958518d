import * as z from "zod";
import { oneLine, quote } from "../../base/text/inert.ts";
import { plural } from "../../base/text/plural.ts";
import { dayOf } from "../../base/text/time.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation, type View } from "../../store/runtime/operation.ts";
import { DOUBTS, IN_NOTES } from "./entry.ts";
import { EntryOutput, entryOutput, OvertakenOutput } from "./output.ts";
import { describeOvertaken } from "./overtaken.ts";
import { listEntries } from "./sql.ts";

const SourcedEntry = EntryOutput.extend({
  source: z
    .object({
      id: z.string().describe("For `get`"),
      time: z.string().describe("When it was said"),
      speaker: z.string().nullable().describe("Who said it"),
      text: z.string().describe("The part of it around the entry's words"),
      before: z.string().nullable().describe("The end of the turn that it answers"),
    })
    .describe("The memory that it rests on"),
});
export type SourcedEntry = z.output<typeof SourcedEntry>;

const ReviewItem = SourcedEntry.extend({
  reason: z.enum([...DOUBTS, "conflict"]).describe("Why it waits"),
  rivals: z
    .array(SourcedEntry)
    .describe("In a conflict, the entries that it disputes. Keeping one side retires the other"),
});
export type ReviewItem = z.output<typeof ReviewItem>;

const REASONS: Record<ReviewItem["reason"], string> = {
  unsure: "It may hold only for the task at hand",
  not_own_words: "These are not your own words",
  conflict: "These disagree",
};

export function describeItem(item: ReviewItem, { timeZone }: Pick<View, "timeZone">): string {
  const sides = [item, ...item.rivals].flatMap(({ id, text, source }) => [
    `[${id}] ${quote(text)}`,
    ...(source.before ? [`  after ${quote(oneLine(source.before))}`] : []),
    `  ${dayOf(Date.parse(source.time), timeZone)} ${oneLine(source.speaker ?? "note")} [${source.id}] ${quote(oneLine(source.text))}`,
  ]);
  return [`${REASONS[item.reason]}:`, ...sides].join("\n");
}

export const libraryReview = defineOperation({
  summary: "List the library's held and conflicting entries, each beside its source",
  access: "read",
  input: z.strictObject({
    project: Label.optional().describe("The project; the current one unless given, and all outside one"),
    limit: z.int().min(1).max(500).default(50).describe("How many to list"),
  }),
  output: z.object({
    project: z.string().nullable().describe("Whose entries these are"),
    total: z.int().describe("How many wait in all"),
    items: z.array(ReviewItem).describe("Conflicts first, then the newest"),
  }),
  async run({ project, limit }, context) {
    const named = (await projectToRead(context, project)) ?? context.caller.place.project ?? null;
    return { project: named, ...(await (await import("./review.ts")).toReview(context, named, limit)) };
  },
  render: ({ total, items }, view) =>
    total === 0
      ? "Nothing waits for review."
      : [
          ...items.map((item) => describeItem(item, view)),
          `${plural(total, "item")} to review. Use \`haima library approve ID\`, \`edit ID TEXT\` or \`remove ID\`.`,
        ].join("\n\n"),
});

export const libraryEntry = defineOperation({
  summary: "Read one entry of the library, whatever its project",
  access: "read",
  internal: true,
  input: z.strictObject({ id: Label.describe("The entry") }),
  output: z.object({ entry: EntryOutput.nullable().describe("Null once it has left the library") }),
  async run({ id }, { db, caller }) {
    const [entry] = await listEntries(db, caller, { ids: [id], states: IN_NOTES });
    return { entry: entry ? entryOutput(entry) : null };
  },
  render: ({ entry }) => (entry ? quote(entry.text) : "It has left the library."),
});

export const reviewEntry = defineOperation({
  summary: "Put a library entry into wake-up, reword it, or take it out of the library",
  access: "owner",
  input: z.strictObject({
    id: Label.describe("The entry"),
    action: z.enum(["approve", "edit", "remove"]).describe("What to do"),
    text: z.string().max(2_000).optional().describe("Its new wording, for `edit`"),
  }),
  output: EntryOutput.extend({ batch: z.string().describe("For `undo`") }),
  commands: [
    {
      path: "library approve",
      summary: "Put a held or demoted entry into wake-up, in place of any that it conflicts with",
      args: ["id"],
      flags: [],
      fixed: { action: "approve" },
      example: "ID",
    },
    {
      path: "library edit",
      summary: "Put an entry into wake-up in your own words",
      args: ["id", "text..."],
      fixed: { action: "edit" },
      example: "ID Use pnpm, never npm",
    },
    {
      path: "library remove",
      summary: "Take an entry out of the library",
      args: ["id"],
      flags: [],
      fixed: { action: "remove" },
      example: "ID",
    },
  ],
  async run({ id, action, text }, context) {
    const { decide } = await import("./review.ts");
    return { ...(await decide(context, id, action, text)), batch: context.batch.id };
  },
  render: ({ id, state, text }) => `[${id}] ${state}\n${quote(text)}`,
});

export const libraryOvertaken = defineOperation({
  summary: "List the library's entries that name a file or script which the repository no longer has",
  access: "read",
  input: z.strictObject({
    project: Label.optional().describe("The project; the current one unless given, and all outside one"),
  }),
  output: z.object({
    entries: z
      .array(EntryOutput.extend({ overtaken: OvertakenOutput }))
      .describe("Of the repositories on this machine"),
  }),
  commands: [{ path: "library overtaken" }],
  async run({ project }, context) {
    const named = (await projectToRead(context, project)) ?? context.caller.place.project ?? null;
    return { entries: await (await import("./review.ts")).overtakenEntries(context, named) };
  },
  render: ({ entries }) =>
    entries
      .map(({ id, text, overtaken }) => `[${id}] ${oneLine(describeOvertaken(overtaken))}\n${quote(text)}`)
      .join("\n") || "No entry names what the repository no longer has.",
});
