import type { Progress } from "../../base/progress.ts";

/** The second argument of every method. */
export interface CallOptions {
  /** Ends the wait: the call rejects with the signal's reason. A write that had begun may still be stored. */
  signal?: AbortSignal;
  /** A write repeated with the same id is stored once. */
  requestId?: string;
  /** Told how far long work has come. */
  onProgress?: (progress: Progress) => void;
}
