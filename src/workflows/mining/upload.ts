import * as z from "zod";
import { ERROR_CODES } from "../../base/errors.ts";
import { PlacedRedaction } from "../../memory/memories/redactions.ts";
import { StepFacts, Work } from "../../outside/sources/work-shape.ts";

const Path = z.string().max(10_000);
const place = { project: Path.optional(), branch: Path.optional(), directory: Path.optional() };

const Document = z.object({
  kind: z.literal("document"),
  text: z.string(),
  part: z.string().optional(),
  title: z.string().optional(),
  time: z.number().optional(),
  tags: z.array(z.string()).optional(),
  ...place,
});

const Message = z.object({
  key: z.string().optional(),
  speaker: z.string(),
  text: z.string(),
  time: z.number().optional(),
  work: Work.optional(),
  step: StepFacts.optional(),
  proposal: z.boolean().optional().describe("A plan"),
  former: z.string().optional().describe("For a part of a message: the digest of the whole"),
  repeat: z.int().optional().describe("How many identical messages without a key came before it in the file"),
});

export type UploadedMessage = z.output<typeof Message>;

const Conversation = z.object({
  kind: z.literal("conversation"),
  key: z.string().optional(),
  title: z.string().optional(),
  complete: z.boolean().optional(),
  undone: z.array(z.string()).optional().describe("The keys of messages that the user rewound"),
  inherited: z.boolean().optional().describe("These messages were read from a fork of the conversation"),
  messages: z.array(Message),
  ...place,
});

/** What was read from one file, or the next part of it. Times are epoch milliseconds. */
export const UploadedFile = z.object({
  path: Path.min(1),
  modified: z.number(),
  named: z.boolean().optional().describe("A person named this very file, so it is read even if its text was purged"),
  records: z.array(z.discriminatedUnion("kind", [Document, Conversation])),
  cursor: z.string().nullable(),
  fingerprint: z.string().nullable().describe("Given with the file's last part"),
});
export type UploadedFile = z.output<typeof UploadedFile>;
export type UploadedRecord = UploadedFile["records"][number];

/** What applies to everything that one `mine` stores. */
export interface Filing {
  project?: string;
  global?: boolean;
  topic?: string;
  tags?: string[];
  private?: boolean;
  shared?: boolean;
  /** Which machine's files these are. Default: the one that the store's process runs on. */
  machine?: string;
  dry_run?: boolean;
  keep_secrets?: boolean;
}

export interface Upload extends Filing {
  files: UploadedFile[];
  /** The files and folders that were named, which `private` and `shared` go on holding for. */
  roots?: string[];
  /** Paths whose documents are to be withdrawn. */
  removed?: string[];
  /** The same when a run that was cut short is repeated. */
  run?: string;
  /** Nothing follows, so the index may be tidied. */
  last?: boolean;
}

export const Mark = z.object({
  path: z.string(),
  fingerprint: z.string().nullable(),
  cursor: z.string().nullable(),
  memories: z.int(),
  privacy: z.enum(["private", "withheld"]).optional().describe("`withheld`: it is another agent's, and is not stored"),
});
export type Mark = z.output<typeof Mark>;

export const Receipt = z.object({
  added: z.int().describe("New memories"),
  steps: z.int().optional().describe("Commands and to-dos that were added, besides"),
  unchanged: z.int().describe("Memories that were stored already"),
  superseded: z.int().describe("Memories that a newer version replaced"),
  forgotten: z.int().describe("Left out because they were forgotten or purged"),
  pruned: z.int().describe("Memories withdrawn because their file is gone"),
  withheld: z.int().optional().describe("Files left out because they are another agent's private ones"),
  secrets: z.int().describe("How many were redacted"),
  redactions: z.array(PlacedRedaction).optional().describe("What was redacted and where, for the first 100"),
  warnings: z.array(z.string()).optional().describe("What you should know of it"),
  batch: z.string(),
});
export type Receipt = z.output<typeof Receipt>;

export const MineReport = Receipt.omit({ forgotten: true, withheld: true }).extend({
  skipped: z.int().describe("How much was left out"),
  private_files: z.int().optional().describe("Files that stayed private, though this run did not ask for it"),
  reasons: z.record(z.string(), z.int()).describe("What was skipped, and how often"),
  files: z
    .object({
      read: z.int().describe("Opened and read"),
      unchanged: z.int().describe("Passed over as already mined"),
      failed: z.int().describe("Could not be read"),
    })
    .describe("The files, by outcome"),
  errors: z
    .array(
      z.object({
        path: z.string().describe("The file"),
        code: z.enum(ERROR_CODES).describe("The kind of failure"),
        message: z.string().describe("Its cause"),
        next: z.string().describe("What to do about it"),
      }),
    )
    .describe("Each file that failed"),
  warnings: z.array(z.string()).describe("What you should know of it"),
  learnt: z.array(z.string()).optional().describe("After a host's history: what it taught, in a few lines"),
  batch: z.string().nullable().describe("For `undo`"),
  dry_run: z.boolean().describe("Nothing was written"),
});
export type MineReport = z.output<typeof MineReport>;
