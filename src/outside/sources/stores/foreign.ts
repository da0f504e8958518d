import * as z from "zod";
import { CATEGORIES } from "../../../base/text/classify.ts";

const text = z.string().optional();
/** Epoch milliseconds. */
const time = z.number().optional();
const values = z.record(z.string(), z.unknown()).optional();

const ForeignMemory = z.object({
  type: z.literal("memory"),
  /** Its name in the other system, after that system's own. A changed text under it supersedes the last. */
  origin: z.string(),
  kind: z.enum(["note", "document", "message", "diary", "reflection"]),
  text: z.string(),
  title: text,
  project: text,
  topic: text,
  category: z.enum(CATEGORIES).optional(),
  agent: text,
  speaker: text,
  chat: text,
  source: text,
  time,
  storedAt: time,
  tags: z.array(z.string()).optional(),
  importance: z.number().min(0).max(1).optional(),
  private: z.boolean().optional(),
  context: values,
});

const ForeignFact = z.object({
  type: z.literal("fact"),
  subject: z.string(),
  predicate: z.string(),
  object: z.string(),
  /** As the other system wrote them: a day or an instant. Both are inclusive. */
  from: text,
  to: text,
  confidence: z.number().optional(),
  source: text,
  time,
});

const End = z.object({ project: z.string(), topic: z.string(), origin: text });
const ForeignLink = z.object({ type: z.literal("link"), from: End, to: End, label: text, time });

const ForeignTask = z.object({
  type: z.literal("task"),
  key: z.string(),
  /** Set in a task file that haima wrote itself. */
  id: text,
  title: z.string(),
  description: z.string(),
  criteria: z.array(z.string()),
  assignee: text,
  assigner: text,
  priority: z.enum(["low", "medium", "high", "urgent"]),
  status: z.enum(["pending", "in_progress", "review", "done"]),
  time,
  history: z.array(z.object({ status: text, time, by: text, note: text })),
});

const ForeignAgent = z.object({
  type: z.literal("agent"),
  name: z.string(),
  personality: text,
  metadata: values,
  time,
  lastSeen: time,
});

const ForeignSkill = z.object({ type: z.literal("skill"), name: z.string(), files: z.record(z.string(), z.string()) });
const ForeignLibrary = z.object({ type: z.literal("library"), files: z.record(z.string(), z.string()) });

/** One thing read from another system's store. */
export const ForeignRecord = z.discriminatedUnion("type", [
  ForeignMemory,
  ForeignFact,
  ForeignLink,
  ForeignTask,
  ForeignAgent,
  ForeignSkill,
  ForeignLibrary,
]);
export type ForeignRecord = z.output<typeof ForeignRecord>;
export type Foreign<Type extends ForeignRecord["type"]> = Extract<ForeignRecord, { type: Type }>;

/** What became of a record: stored now, stored before, or left out for a reason. */
export const Outcome = z.union([z.enum(["added", "unchanged"]), z.object({ skipped: z.string() })]);
export type Outcome = z.output<typeof Outcome>;

export function outcomeOf(isAdded: boolean): Outcome {
  return isAdded ? "added" : "unchanged";
}

export const ForeignReceipt = z.object({
  outcomes: z.array(Outcome).describe("One for each record"),
  warnings: z.array(z.string()),
  batch: z.string(),
});
export type ForeignReceipt = z.output<typeof ForeignReceipt>;

const Counts = z.object({
  rows: z.int().describe("How many were read"),
  added: z.int().describe("New ones"),
  unchanged: z.int().describe("Those that were here already"),
  skipped: z.int().describe("Those left out"),
});

export const ForeignReport = Counts.extend({
  systems: z.array(z.string()).describe("Those whose stores were found"),
  tables: z
    .array(
      Counts.extend({
        name: z.string().describe("The system and its table"),
        reasons: z.record(z.string(), z.int()).describe("Why rows were skipped"),
      }),
    )
    .describe("The counts of each table"),
  warnings: z.array(z.string()).describe("What you should know of it"),
  batch: z.string().nullable().describe("For `undo`"),
});
export type ForeignReport = z.output<typeof ForeignReport>;
