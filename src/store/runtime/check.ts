import * as z from "zod";

/** One finding of `haima doctor`. */
export const Check = z.object({
  name: z.string(),
  ok: z.boolean(),
  detail: z.string(),
  fix: z.string().optional().describe("What to do about a failure"),
  fixed: z.literal(true).optional(),
});
export type Check = z.output<typeof Check>;
