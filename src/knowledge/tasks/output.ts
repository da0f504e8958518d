import * as z from "zod";
import { oneLine, quote } from "../../base/text/inert.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { isHeld, PRIORITIES, TASK_STATUSES, type Task } from "./task.ts";

export const TaskOutput = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string(),
  criteria: z.array(z.string()),
  status: z.enum(TASK_STATUSES),
  priority: z.enum(PRIORITIES),
  assignee: z.string().nullable(),
  agent: z.string().describe("Who handed it over"),
  project: z.string().nullable(),
  claimed_by: z.string().nullable(),
  lease_until: z.string().nullable(),
  lapsed: z.literal(true).optional().describe("In progress, but its lease has run out, so it may be claimed"),
  created_at: z.string(),
  history: z.array(z.object({ status: z.enum(TASK_STATUSES), time: z.string(), agent: z.string(), note: z.string() })),
});
export type TaskOutput = z.output<typeof TaskOutput>;

export function taskOutput(task: Task, now: number): TaskOutput {
  const { state, connection, private: _, updatedAt, claimedBy, leaseUntil, createdAt, history, ...same } = task;
  return {
    ...same,
    claimed_by: claimedBy,
    lease_until: leaseUntil === null ? null : isoTime(leaseUntil),
    ...(task.status === "in_progress" && !isHeld(task, now) && { lapsed: true }),
    created_at: isoTime(createdAt),
    history: history.map(({ status, time, agent, note }) => ({ status, time: isoTime(time), agent, note })),
  };
}

export function taskHeadline(task: TaskOutput): string {
  const parts = [
    task.status,
    task.priority,
    `${task.agent} → ${task.claimed_by ?? task.assignee ?? "anyone"}`,
    task.project,
    task.lapsed ? "lease ran out" : task.lease_until && `held until ${task.lease_until}`,
  ];
  return `${oneLine(`[${task.id}] ${parts.filter(Boolean).join(" · ")}`)}\n${quote(task.title)}`;
}

export function taskBody({ description, criteria, history }: TaskOutput): string {
  return [
    description,
    ...criteria.map((criterion) => `- [ ] ${criterion}`),
    ...history.map(({ time, agent, status, note }) => `${time} ${agent}, ${status}: ${note}`),
  ]
    .filter(Boolean)
    .join("\n");
}

export function renderTask(task: TaskOutput): string {
  return `${taskHeadline(task)}\n${quote(taskBody(task))}`;
}
