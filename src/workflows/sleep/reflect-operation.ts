import * as z from "zod";
import { quote } from "../../base/text/inert.ts";
import { Attribution, attributionOf } from "../../memory/memories/fields.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";

export const reflect = defineOperation({
  summary: "Sum up what is known about a topic, with sources, and keep that as derived",
  access: "write",
  input: z.strictObject({
    topic: Label.describe("What to reflect on"),
    project: Label.optional().describe("Only this project"),
    limit: z.int().min(1).max(50).default(12).describe("How many passages to read"),
  }),
  output: z.object({
    id: z.string().nullable().describe("Null when nothing matched"),
    text: z.string().describe("The reflection"),
    method: z.enum(["model", "extractive"]).describe("Whether a model wrote it"),
    sources: z.array(Attribution).describe("The memories that it rests on"),
    degraded: z.string().optional().describe("What a missing or failing model left undone"),
  }),
  commands: [{ path: "reflect", args: ["topic..."], example: "caching" }],
  async run({ topic, project, limit }, context) {
    const { reflect: reflectOn } = await import("./reflect.ts");
    const reflection = await reflectOn(context, topic, await projectToRead(context, project), limit);
    return { ...reflection, sources: reflection.sources.map((source) => attributionOf(source)) };
  },
  render: ({ id, text, method, degraded }) =>
    id
      ? [`[${id}] reflection, ${method}`, quote(text), ...(degraded ? [degraded] : [])].join("\n")
      : "No memory matches that topic.",
  shown: ({ sources }) => sources.map(({ id }) => id),
});
