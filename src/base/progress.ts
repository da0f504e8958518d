export interface Progress {
  /** What is being counted, such as "files". */
  unit: string;
  done: number;
  total?: number;
  detail?: string;
}

export type ProgressListener = (progress: Progress) => void;
