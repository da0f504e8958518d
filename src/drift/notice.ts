/** A warning of drift: something that this connection was given no longer stands. */
export interface Notice {
  id: string;
  kind: "memory" | "page" | "fact";
  change: "superseded" | "rewritten" | "invalidated" | "retracted" | "forgotten" | "purged";
  by: string;
  time: string;
  /** What it said, in short. Absent after a purge. */
  was?: string;
  /** What stands in its place. */
  now?: string;
  now_id?: string;
}

/** What any tool's result may carry beside its own fields. */
export type Warnings = {
  notices?: Notice[];
};
