import * as z from "zod";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { countUsage } from "../usage/count.ts";
import { recordWakeUp } from "./record.ts";

export const wakeUp = defineOperation({
  summary: "What an agent should know as it starts",
  access: "read",
  input: z.strictObject({
    project: Label.optional().describe("Default: the current one"),
    budget: z.int().min(30).max(20_000).optional().describe("Most tokens"),
    brief: z.boolean().optional().describe("At most 170 tokens"),
    conversation: Label.optional().describe("The id of the one that is woken, for which the text then stays the same"),
    compacted: z.boolean().optional().describe("That conversation has just lost its earlier turns"),
    preview: z.boolean().optional().describe("Nothing is injected, so do not count it in `status`"),
  }),
  output: z.object({
    text: z.string().describe("Inside <haima> tags, ready for a prompt"),
    project: z.string().nullable().describe("The project that it is about"),
    tokens: z.int().describe("What the text costs"),
    lines: z
      .array(
        z.object({
          layer: z.string().describe("The part of wake-up that it stands in"),
          text: z.string().describe("The line"),
          source: z.string().nullable().describe("The id of what it was drawn from"),
        }),
      )
      .describe("Each line of the text, with the id that it came from"),
  }),
  tool: {
    description: "Call once at the start: identity, pinned rules, key facts and recent decisions.",
    fields: ["project", "budget"],
  },
  commands: [{ path: "wake-up", example: "--project shop" }],
  async run(input, context) {
    const { wakeUp } = await import("./layers.ts");
    const output = await wakeUp(context, input);
    if (input.preview) return output;
    recordWakeUp(context, input, output.lines);
    await countUsage(context, { kind: "wake_up", tokens: output.tokens });
    return output;
  },
  isFramed: true,
  render: ({ text }) => text,
  shown: ({ lines }) => lines.flatMap(({ layer, source }) => (layer !== "identity" && source) || []),
});
