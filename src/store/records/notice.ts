/** A warning of drift: something that this connection was given no longer stands. */
export interface Notice {
  /** The record that changed. */
  id: string;
  /** `memory`, `page`, `fact` or another kind of record. */
  kind: string;
  /** What became of it. */
  change: "superseded" | "rewritten" | "invalidated" | "retracted" | "forgotten" | "purged";
  /** The agent who changed it. */
  by: string;
  /** When it changed. */
  time: string;
  /** What it said, in short. Absent after a purge. */
  was?: string;
  /** What stands in its place. */
  now?: string;
  /** The id of what stands in its place. */
  now_id?: string;
}

export interface Finding {
  /** Absent when nothing that the connection relies on has changed. */
  notice?: Omit<Notice, "by" | "time">;
  /** What the connection knows from here on, in its place. */
  successor?: string;
}

/** What any tool's result may carry beside its own fields. */
export type Warnings = {
  /** What this connection was given earlier, and no longer stands. */
  notices?: Notice[];
};
