import * as z from "zod";
import { defineOperation } from "../../store/runtime/operation.ts";
import { countUsage } from "./count.ts";

export const countRecall = defineOperation({
  summary: "Count the tokens that a hook added to a prompt, for `status`",
  access: "read",
  input: z.strictObject({ tokens: z.int().min(1).max(100_000).describe("How many") }),
  output: z.object({ counted: z.boolean().describe("False when usage is switched off") }),
  async run({ tokens }, context) {
    await countUsage(context, { kind: "recall", tokens });
    return { counted: context.config.usage.enabled };
  },
  render: ({ counted }) => (counted ? "Counted." : "Usage is switched off."),
});
