/** A topic of a project, or one memory or page in it. */
export interface LinkEnd {
  project: string | null;
  topic: string;
  memory: string | null;
  /** Set for a page or a mined file, so that the link outlives an edit. */
  origin: string | null;
}

export interface Link {
  id: string;
  state: "active" | "withdrawn";
  from: LinkEnd;
  to: LinkEnd;
  label: string;
  agent: string;
  createdAt: number;
  updatedAt: number;
}
