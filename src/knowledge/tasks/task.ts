export const TASK_STATUSES = ["pending", "in_progress", "review", "done"] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export const PRIORITIES = ["low", "medium", "high", "urgent"] as const;
export type Priority = (typeof PRIORITIES)[number];

export interface TaskEvent {
  status: TaskStatus;
  time: number;
  agent: string;
  note: string;
  /** The request that made it, so that a retry adds no second one. */
  batch?: string;
}

export interface Task {
  id: string;
  state: "active" | "withdrawn";
  status: TaskStatus;
  title: string;
  description: string;
  criteria: string[];
  priority: Priority;
  assignee: string | null;
  /** Who handed it over. */
  agent: string;
  project: string | null;
  claimedBy: string | null;
  /** The connection that claimed it, since many may share the agent's name. */
  connection: string | null;
  leaseUntil: number | null;
  private: boolean;
  createdAt: number;
  updatedAt: number;
  history: TaskEvent[];
}

export function isHeld({ status, leaseUntil }: Task, now: number): boolean {
  return status === "in_progress" && leaseUntil !== null && leaseUntil > now;
}
