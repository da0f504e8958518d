import * as z from "zod";
import { field } from "../../store/records/field.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import { defineRecord } from "../../store/records/kind.ts";
import { visibleTo } from "../../store/records/visibility.ts";
import type { Batch } from "../../store/runtime/context.ts";
import { taskBody, taskOutput } from "./output.ts";
import type { Task, TaskEvent, TaskStatus } from "./task.ts";
import { PRIORITIES, TASK_STATUSES } from "./task.ts";

function historySchema(): z.ZodType<TaskEvent[]> {
  return z.array(
    z.object({
      status: z.enum(TASK_STATUSES),
      time: z.number(),
      agent: z.string(),
      note: z.string(),
      batch: z.string().optional(),
    }),
  );
}

/** All that either store recorded, in the order of time. */
function joinHistories(ours: TaskEvent[], theirs: TaskEvent[]): TaskEvent[] {
  const eventLine = ({ time, agent, status, note, batch }: TaskEvent): string =>
    JSON.stringify([time, agent, status, note, batch]);
  const all = new Map([...ours, ...theirs].map((event) => [eventLine(event), event]));
  const whole = [ours, theirs].find((history) => new Set(history.map(eventLine)).size === all.size);
  return (
    whole ??
    [...all].sort(([a, first], [b, second]) => first.time - second.time || (a < b ? -1 : 1)).map(([, event]) => event)
  );
}

export function eventOf({ id, agent, time }: Batch, status: TaskStatus, note: string): TaskEvent {
  return { status, time, agent, note, batch: id };
}

export const taskRecord: RecordKind<Task> = defineRecord<Task>({
  name: "task",
  table: "tasks",
  fields: {
    id: field.key,
    state: field.state,
    status: field.oneOf(TASK_STATUSES).changing(),
    title: field.text.changing(),
    description: field.text.changing(),
    criteria: field.json(() => z.array(z.string())).changing(),
    priority: field.oneOf(PRIORITIES).changing(),
    assignee: field.key.optional().changing(),
    claimedBy: field.key.optional().changing(),
    connection: field.key.optional().changing().local(),
    leaseUntil: field.time.optional().changing(),
    agent: field.key,
    project: field.project.changing(),
    private: field.flag,
    createdAt: field.time,
    updatedAt: field.time.combinedBy(Math.max),
    history: field.json(historySchema).combinedBy(joinHistories),
  },
  seenBy: visibleTo,
  describe: (task, { now }) => `${task.title}\n${taskBody(taskOutput(task, now()))}`,
  changedAt: ({ history, updatedAt }) => history.length > 1 && updatedAt,
  // Its history only grows, even through an undo.
  bookkeeping({ record, patch, note }, batch) {
    const event = eventOf(batch, patch.status ?? record.status!, note ?? `moved to ${patch.project}`);
    // Stores join histories in the order of time, so an event follows the last even if this clock is behind.
    const last = record.history!.at(-1)?.time ?? 0;
    const history = [...record.history!, event.time < last ? { ...event, time: last + 1 } : event];
    return { history, updatedAt: batch.time };
  },
});
