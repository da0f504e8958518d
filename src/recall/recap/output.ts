import * as z from "zod";

const outline = {
  started: z.string(),
  ended: z.string(),
  asked: z.string().describe("In the user's words"),
  outcome: z.string().describe("In the assistant's words; empty if it never answered"),
  sources: z.array(z.string()).describe("The messages that are quoted, for `get`"),
};

export const RecapOutput = z.object({
  id: z.string().describe("For the `chat` filter"),
  title: z.string().nullable(),
  agent: z.string(),
  project: z.string().nullable(),
  branch: z.string().nullable(),
  ...outline,
  unfinished: z.boolean().describe("It was cut off, or its to-do list has open items"),
  next: z.array(z.string()).describe("What it left open"),
  files: z.array(z.string()).describe("Those it changed, relative to the repository"),
  commits: z.array(z.string()).describe("Each one's short hash, where known, and subject"),
  messages: z.int(),
  parts: z.array(z.object(outline)).describe("Of a long conversation, oldest first; otherwise empty"),
  reworded: z.literal(true).optional().describe("A model wrote `asked` and `outcome`"),
});
export type RecapOutput = z.output<typeof RecapOutput>;
