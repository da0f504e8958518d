import * as z from "zod";
import { ENTITY_TYPES } from "../../base/text/entity-types.ts";
import { oneLine, quote } from "../../base/text/inert.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { aliasesOf } from "./aliases.ts";

export const entities = defineOperation({
  summary: "List the people, places and other names in a text",
  access: "read",
  input: z.strictObject({ text: z.string().max(200_000).describe("The text, or a memory's id") }),
  output: z.object({
    entities: z
      .array(
        z.object({
          name: z.string().describe("As the text has it"),
          id: z.string().describe("The same for every spelling and alias"),
          type: z.enum(ENTITY_TYPES).describe("What kind of thing it is"),
          count: z.int().describe("How often it is named"),
        }),
      )
      .describe("Those that were found"),
  }),
  commands: [{ path: "kg entities", args: ["text..."], example: "陳志明在台北工作" }],
  async run({ text }, context) {
    const { entitiesOf } = await import("../../base/text/entities.ts");
    const [memory] = /^\w{1,64}$/.test(text) ? await listMemories(context.db, context.caller, { ids: [text] }) : [];
    const aliases = await aliasesOf(context);
    const found = await entitiesOf(memory?.text ?? text);
    return { entities: found.map(({ name, type, count }) => ({ name, id: aliases.idOf(name), type, count })) };
  },
  render: (output) =>
    output.entities.map(({ name, type, count }) => quote(oneLine(`${name} (${type}, ${count})`))).join("\n") ||
    "No names.",
});
