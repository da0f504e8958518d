import * as z from "zod";
import { oneLine, quote } from "../../base/text/inert.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { isHeld, PRIORITIES, TASK_STATUSES, type Task } from "./task.ts";

export const TaskOutput = z.object({
  id: z.string().describe("The task's id"),
  title: z.string().describe("What is to be done"),
  description: z.string().describe("The details"),
  criteria: z.array(z.string()).describe("When it counts as done"),
  status: z.enum(TASK_STATUSES).describe("How far it is"),
  priority: z.enum(PRIORITIES).describe("How urgent it is"),
  assignee: z.string().nullable().describe("Who it is meant for"),
  agent: z.string().describe("Who handed it over"),
  project: z.string().nullable().describe("Null when it is global"),
  claimed_by: z.string().nullable().describe("Who has taken it"),
  lease_until: z.string().nullable().describe("When that claim lapses"),
  lapsed: z.literal(true).optional().describe("In progress, but its lease has run out, so it may be claimed"),
  created_at: z.string().describe("When it was made"),
  history: z
    .array(
      z.object({
        status: z.enum(TASK_STATUSES).describe("The new status"),
        time: z.string().describe("When"),
        agent: z.string().describe("Who changed it"),
        note: z.string().describe("What they said"),
      }),
    )
    .describe("Each change of its status"),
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
