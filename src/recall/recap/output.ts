import * as z from "zod";

const outline = {
  started: z.string().describe("The first message's time"),
  ended: z.string().describe("The last message's time"),
  asked: z.string().describe("In the user's words"),
  outcome: z.string().describe("In the assistant's words; empty if it never answered"),
  sources: z.array(z.string()).describe("The messages that are quoted, for `get`"),
};

export const RecapOutput = z.object({
  id: z.string().describe("For the `chat` filter"),
  title: z.string().nullable().describe("The conversation's title"),
  agent: z.string().describe("The agent that held it"),
  project: z.string().nullable().describe("Null when it is global"),
  branch: z.string().nullable().describe("The git branch that it worked on"),
  ...outline,
  unfinished: z.boolean().describe("It was cut off, or its to-do list has open items"),
  next: z.array(z.string()).describe("What it left open"),
  files: z.array(z.string()).describe("Those it changed, relative to the repository"),
  commits: z.array(z.string()).describe("Each one's short hash, where known, and subject"),
  messages: z.int().describe("How many it has"),
  parts: z.array(z.object(outline)).describe("Of a long conversation, oldest first; otherwise empty"),
  reworded: z.literal(true).optional().describe("A model wrote `asked` and `outcome`"),
});
export type RecapOutput = z.output<typeof RecapOutput>;
