import type { Db } from "../db/database.ts";
import { allOf, oneOf, sql } from "../db/sql.ts";
import { type Viewer, visibleTo } from "../records/visibility.ts";
import type { Task, TaskStatus } from "./task.ts";

export interface TaskFilter {
  ids?: string[];
  project?: string;
  statuses?: TaskStatus[];
  /** Assigned to this agent, or claimed by it. */
  assignee?: string;
  /** Those that this agent could claim at this time. */
  openTo?: { agent: string; now: number };
  withdrawn?: boolean;
}

type TaskRow = Omit<Task, "criteria" | "history"> & { criteria: string; history: string };

/** The most urgent first, then the oldest. */
export async function listTasks(db: Db, viewer: Viewer, filter: TaskFilter, limit = 1e9, offset = 0): Promise<Task[]> {
  const { ids, project, statuses, assignee, openTo } = filter;
  const condition = allOf(
    !filter.withdrawn && sql`t.state = 'active'`,
    visibleTo(viewer, "t", ids !== undefined || project !== undefined),
    ids && sql`t.id ${oneOf(ids)}`,
    project !== undefined && sql`t.project = ${project}`,
    statuses && sql`t.status ${oneOf(statuses)}`,
    assignee !== undefined && sql`t.assignee = ${assignee} or t.claimed_by = ${assignee}`,
    openTo && sql`t.assignee is null or t.assignee = ${openTo.agent}`,
    openTo && sql`t.status = 'pending' or (t.status = 'in_progress' and coalesce(t.lease_until, 0) <= ${openTo.now})`,
  );
  const rows = await db.all<TaskRow>(sql`select t.id, t.state, t.status, t.title, t.description, t.criteria, t.priority,
      t.assignee, t.agent, t.project, t.claimed_by as "claimedBy", t.connection, t.lease_until as "leaseUntil",
      t.created_at as "createdAt", t.history
    from tasks t where ${condition}
    order by case t.priority when 'urgent' then 0 when 'high' then 1 when 'medium' then 2 else 3 end, t.created_at, t.id
    limit ${limit} offset ${offset}`);
  return rows.map((row) => ({ ...row, criteria: JSON.parse(row.criteria), history: JSON.parse(row.history) }));
}

export async function saveTask(tx: Db, task: Task): Promise<void> {
  const { claimedBy, leaseUntil, createdAt, criteria, history, ...same } = task;
  await tx.run(sql`delete from tasks where id = ${task.id}`);
  await tx.insert("tasks", [
    {
      ...same,
      private: 0,
      claimed_by: claimedBy,
      lease_until: leaseUntil,
      created_at: createdAt,
      updated_at: history.at(-1)?.time ?? createdAt,
      criteria: JSON.stringify(criteria),
      history: JSON.stringify(history),
    },
  ]);
}
