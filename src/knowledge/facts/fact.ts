export interface Fact {
  /** Its place in this store, in the order of arrival. */
  num?: number;
  id: string;
  /** A withdrawn fact was retracted or undone. One that merely ended stays active, with a `validTo`. */
  state: "active" | "withdrawn";
  subject: string;
  predicate: string;
  object: string;
  /** Epoch milliseconds. Null is open. */
  validFrom: number | null;
  /** Exclusive, although people write and read the last day on which it held. */
  validTo: number | null;
  supersededBy: string | null;
  confidence: number;
  importance: number;
  source: string | null;
  /** The memory that it was learnt from. It is hidden and purged with that memory. */
  memory: string | null;
  agent: string;
  project: string | null;
  private: boolean;
  recordedAt: number;
  updatedAt: number;
}

export type Claim = Pick<Fact, "subject" | "predicate" | "object">;
export type FactDraft = Claim & Partial<Fact>;
export const DIRECTIONS = ["outgoing", "incoming", "both"] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** Says that two names are one entity. Facts keep the names that they were given, so undoing it loses nothing. */
export interface Merge {
  id: string;
  state: "active" | "withdrawn";
  name: string;
  into: string;
  agent: string;
  time: number;
}
