import * as z from "zod";
import { CATEGORIES } from "../../base/text/classify.ts";
import { cleanText } from "../../base/text/clean.ts";
import { oneLine, quote } from "../../base/text/inert.ts";
import { fitTokens } from "../../base/text/tokens.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { Attribution, attributionOf, filterFields, filterOf, headline } from "./fields.ts";
import { stepsIfAsked } from "./filter.ts";
import { importedIds } from "./imported.ts";
import { idsWithText, shelves } from "./inventory.ts";
import { countMemories, listMemories } from "./sql.ts";
import { timesShown } from "./times-shown.ts";

export const listMemoriesOperation = defineOperation({
  summary: "List memories with their text and context, newest first",
  access: "read",
  input: z.strictObject({
    ...filterFields,
    global: z.boolean().optional().describe("Only those of no project"),
    ids: z.array(Label).max(1_000).optional().describe("Only these"),
    text: z.string().optional().describe("Only those with exactly this text"),
    imported_as: Label.optional().describe("Only the one imported under this name, such as mempalace:DRAWER_ID"),
    budget: z.int().min(1).optional().describe("Tokens of each text; all of it if left out"),
    limit: z.int().min(1).max(1_000).default(30).describe("Most memories"),
    offset: z.int().min(0).default(0).describe("Memories to pass over"),
  }),
  output: z.object({
    memories: z
      .array(
        Attribution.extend({
          text: z.string().describe("What it says"),
          length: z.int().describe("Of the whole text"),
          uses: z.int().describe("How often results have shown it"),
          context: z.record(z.string(), z.unknown()).nullable().describe("The keys that its writer added"),
        }),
      )
      .describe("One page of those that match"),
    total: z.int().describe("How many match"),
  }),
  async run({ global, ids, text, imported_as, budget, limit, offset, ...fields }, context) {
    const { db, caller } = context;
    const filter = stepsIfAsked({ ...(await filterOf(context, fields)), global });
    const narrow = (wanted: string[]): void => {
      filter.ids = filter.ids?.filter((id) => wanted.includes(id)) ?? wanted;
    };
    if (ids) narrow(ids);
    if (imported_as) narrow([...(await importedIds(context, [imported_as])).values()]);
    if (text) filter.ids = await idsWithText(db, caller, filter, (await cleanText(text)).text);
    const found = await listMemories(db, caller, filter, { order: "newest", limit, offset });
    const uses = await timesShown(
      db,
      found.map(({ id }) => id),
    );
    const memories = found.map((memory) => ({
      ...attributionOf(memory),
      text: budget ? fitTokens(memory.text, budget) : memory.text,
      length: memory.text.length,
      uses: uses.get(memory.id)?.count ?? 0,
      context: memory.context,
    }));
    return { memories, total: await countMemories(db, caller, filter) };
  },
  render: ({ memories }, view) =>
    memories.map((memory) => `${headline(memory, view)}\n${quote(memory.text)}`).join("\n"),
});

export const taxonomy = defineOperation({
  summary: "Count memories by project, topic and category",
  access: "read",
  input: z.strictObject({}),
  output: z.object({
    groups: z
      .array(
        z.object({
          project: z.string().nullable().describe("Null when it is global"),
          topic: z.string().describe("The topic"),
          category: z.enum(CATEGORIES).describe("The category"),
          count: z.int().describe("How many memories"),
          latest: z.string().describe("The newest one's time"),
        }),
      )
      .describe("One for each project, topic and category"),
  }),
  run: async (_input, { db, caller }) => ({
    groups: (await shelves(db, caller)).map((shelf) => ({ ...shelf, latest: isoTime(shelf.latest) })),
  }),
  render: ({ groups }) =>
    groups
      .map(({ project, topic, category, count }) =>
        oneLine(`${project ?? "(global)"} / ${topic} / ${category}: ${count}`),
      )
      .join("\n"),
});
