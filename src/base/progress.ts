export interface Progress {
  /** What is being counted, such as "files". */
  unit: string;
  /** How many are done. */
  done: number;
  /** How many there are, where that is known. */
  total?: number;
  /** What is being worked on. */
  detail?: string;
}

export type ProgressListener = (progress: Progress) => void;
