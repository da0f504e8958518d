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
