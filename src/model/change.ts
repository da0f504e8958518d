/** The writes of one request, undone together. */
export interface Batch {
  id: string;
  agent: string;
  operation: string;
  time: number;
  /** The projects that its token was limited to. Such a token lists and undoes only batches with its own limit. */
  scope?: string;
}

export interface Change {
  /** What changed: `memory`, `fact`, `page` and so on. */
  kind: string;
  /** Its public id. */
  target: string;
  action: string;
  /** The values that were replaced, and those that replaced them. */
  before?: Record<string, unknown>;
  after?: Record<string, unknown>;
}

export interface LoggedChange extends Change {
  seq: number;
  batch: string;
  agent: string;
  time: number;
}
