import * as z from "zod";
import { OUTCOMES } from "./command-outcome.ts";

const Todo = z.object({
  id: z.string().optional().describe("For hosts that change one item at a time"),
  text: z.string().optional(),
  state: z.enum(["open", "started", "done", "dropped"]).optional(),
});
export type Todo = z.output<typeof Todo>;

const Commit = z.object({ hash: z.string().optional(), subject: z.string() });
export type Commit = z.output<typeof Commit>;

/** What an agent did between two messages. */
export const Work = z.object({
  branch: z.string().optional(),
  files: z
    .array(z.string())
    .optional()
    .describe("Those it changed. A reader gives them as they were written, and mining relates them to the repository"),
  commits: z.array(Commit).optional(),
  todos: z.array(Todo).optional().describe("The whole to-do list, as it was last written"),
  todoChanges: z.array(Todo).optional().describe("Changes to single items, made after `todos`"),
  interrupted: z.boolean().optional(),
  until: z.number().optional().describe("When the last tool was called"),
});
export type Work = z.output<typeof Work>;

/** What is known of a step besides its text. An item of a to-do list has none of it. */
export const StepFacts = z.object({
  outcome: z.enum(OUTCOMES).optional(),
  edited: z.array(z.string()).optional().describe("The files changed since the previous command"),
  since: z.number().optional().describe("When the first of them was"),
});
export type StepFacts = z.output<typeof StepFacts>;
