import * as z from "zod";

const counts = {
  searches: z.int(),
  weak: z.int().describe("Searches that found nothing likely to answer"),
  injected_tokens: z.int().describe("Of wake-up and recall, which nobody asked for"),
};

export const UsageOutput = z.object({
  enabled: z.boolean(),
  days: z.int().describe("How far back this goes"),
  ...counts,
  wake_ups: z.int(),
  recalls: z.int(),
  by_day: z.array(z.object({ day: z.string(), ...counts })).describe("Oldest first, without idle days"),
  not_found: z
    .array(z.object({ query: z.string(), count: z.int(), time: z.string() }))
    .describe("What was asked and not found, latest first"),
});
export type UsageOutput = z.output<typeof UsageOutput>;
