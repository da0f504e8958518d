import * as z from "zod";

export const ACTIVITY_STATES = ["running", "ended", "probing", "suspect", "stalled"] as const;
export type ActivityState = (typeof ACTIVITY_STATES)[number];

export interface Activity {
  state: ActivityState;
  /** The last message, host event or growth of the transcript. */
  activeAt: number;
  /** The host said that a turn or a subagent is under way. */
  busy: boolean;
  /** The transcript's size and modification time when it was last looked at. */
  sample: string | null;
  sampledAt: number;
  /** Samples taken in this round of probing. */
  samples: number;
  quietRounds: number;
}

/** What sleep reads in order behind one watermark: a conversation, or the notes of one project. */
export interface Trail extends Activity {
  id: string;
  kind: "conversation" | "notes";
  project: string | null;
  agent: string;
  source: string | null;
  /** The `num` of its newest memory, and of the newest that was distilled. */
  newest: number;
  watermark: number;
  /** Bad replies to the part after the watermark. */
  attempts: number;
  retryAt: number;
}

export const TRIGGERS = ["manual", "idle", "quiet", "nightly", "overdue"] as const;
export type Trigger = (typeof TRIGGERS)[number];

export const RUN_STATES = ["running", "done", "interrupted", "timed_out", "failed"] as const;
export type RunState = (typeof RUN_STATES)[number];

function count(meaning: string): z.ZodDefault<z.ZodInt> {
  return z.int().default(0).describe(meaning);
}

export const Counts = z.object({
  read: count("Messages and notes read"),
  filtered: count("Parts that held nothing likely, and so cost no call"),
  accepted: count("Entries that went into wake-up"),
  held: count("Entries held for review"),
  rejected: count("Entries and replies that the gate refused"),
  confirmed: count("Entries that were said again"),
  superseded: count("Entries replaced by newer ones"),
  principles: count("New principles"),
  demoted: count("Entries pushed down"),
  promoted: count("Entries pulled up"),
  facts_added: count("Facts added"),
  facts_closed: count("Facts closed"),
  tides: count("Tide updates"),
  merged: count("Duplicate notes merged"),
  lint: count("Findings in the vault"),
  index_gaps: count("Passages that were missing from the index"),
  pages: count("Library pages written"),
  calls: count("Model calls"),
  tokens: count("Tokens spent"),
});
export type Counts = z.output<typeof Counts>;

export interface RunRecord {
  /** Also its batch, which `undo` takes. */
  id: string;
  trigger: Trigger;
  deep: boolean;
  state: RunState;
  startedAt: number;
  endedAt: number | null;
  counts: Counts;
  /** What it left undone, and why. */
  skipped: string[];
}
