export interface Agent {
  name: string;
  personality: string | null;
  metadata: Record<string, unknown>;
  createdAt: number;
  seenAt: number;
}

/** One entry of an agent's scratch space. */
export interface WorkingState {
  agent: string;
  key: string;
  project: string | null;
  text: string;
  time: number;
}
