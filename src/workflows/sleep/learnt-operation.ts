import * as z from "zod";
import { defineOperation } from "../../store/runtime/operation.ts";

export const learnt = defineOperation({
  summary: "Read what waits for sleep by rules, and sum up what the history has taught",
  internal: true,
  access: "write",
  input: z.strictObject({}),
  output: z.object({ lines: z.array(z.string()).describe("Ready to be shown to a person") }),
  run: async (_input, context) => ({ lines: await (await import("./learnt.ts")).learnFromHistory(context) }),
  render: ({ lines }) => lines.join("\n"),
});
