import * as z from "zod";

export const OCCASIONS = ["start", "prompt", "command"] as const;
export type Occasion = (typeof OCCASIONS)[number];

export const REASONS = ["wrong", "unhelpful"] as const;
export type Reason = (typeof REASONS)[number];

export const Item = z.object({
  id: z.string().describe("For `get` and `dismiss`. Empty for a line of wake-up that has no one source"),
  kind: z.string().describe("The kind of memory, `lesson`, `entry`, or the layer of wake-up"),
  text: z.string().describe("The sentences that were handed over"),
  time: z.string().nullable().describe("When they were said"),
  why: z.string().describe("Why they were chosen"),
  occasion: z.enum(OCCASIONS).describe("Told at the start, at a prompt, or at a failed command"),
  tokens: z.int().describe("What the line cost"),
  told_at: z.string().optional().describe("When it was handed over, if that was earlier"),
  conversation: z.string().optional().describe("Which one was told"),
  agent: z.string().optional().describe("Who was told"),
  dismissed: z.enum(REASONS).optional().describe("The user marked it, and it is not offered again"),
  worked: z.boolean().optional().describe("Of a lesson: its remedy was then run, and worked"),
});
export type Item = z.output<typeof Item>;

const counts = {
  lines: z.int().describe("Handed over at prompts and failed commands"),
  tokens: z.int().describe("What those lines cost"),
  lessons: z.int().describe("The lessons among them"),
  worked: z.int().describe("The lessons whose remedy was then run, and worked"),
};

export const RecallCounts = z.object({
  ...counts,
  dismissed: z.int().describe("Lines marked as wrong or unhelpful"),
  by_week: z.array(z.object({ week: z.string().describe("Its Monday"), ...counts })).describe("Oldest first"),
});
export type RecallCounts = z.output<typeof RecallCounts>;
