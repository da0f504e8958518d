import * as z from "zod";

const counts = {
  searches: z.int().describe("How many were made"),
  weak: z.int().describe("Searches that found nothing likely to answer"),
  injected_tokens: z.int().describe("Of wake-up and recall, which nobody asked for"),
};

export const UsageOutput = z.object({
  enabled: z.boolean().describe("Whether use is counted"),
  days: z.int().describe("How far back this goes"),
  ...counts,
  wake_ups: z.int().describe("How many were given"),
  recalls: z.int().describe("How often something was handed over"),
  by_day: z
    .array(z.object({ day: z.string().describe("The date"), ...counts }))
    .describe("Oldest first, without idle days"),
  not_found: z
    .array(
      z.object({
        query: z.string().describe("What was asked"),
        count: z.int().describe("How often"),
        time: z.string().describe("When it was last asked"),
      }),
    )
    .describe("What was asked and not found, latest first"),
});
export type UsageOutput = z.output<typeof UsageOutput>;
