import type { Db } from "../../store/db/database.ts";
import { allOf, oneOf, sql } from "../../store/db/sql.ts";
import { selectRecords } from "../../store/records/rows.ts";
import { type Viewer, visibleTo } from "../../store/records/visibility.ts";
import { taskRecord } from "./record.ts";
import type { Task, TaskStatus } from "./task.ts";

export interface TaskFilter {
  ids?: string[];
  project?: string;
  statuses?: TaskStatus[];
  /** Assigned to this agent, or claimed by it. */
  assignee?: string;
  /** Those that this agent could claim at this time. */
  openTo?: { agent: string; now: number };
}

const BY_URGENCY = sql`case t.priority when 'urgent' then 0 when 'high' then 1 when 'medium' then 2 else 3 end, t.created_at`;

/** The most urgent first, then the oldest. Those that are done, when listed alone, come latest first. */
export function listTasks(db: Db, viewer: Viewer, filter: TaskFilter, limit = 1e9, offset = 0): Promise<Task[]> {
  const { ids, project, statuses, assignee, openTo } = filter;
  const condition = allOf(
    sql`t.state = 'active'`,
    visibleTo(viewer, "t", ids !== undefined || project !== undefined),
    ids && sql`t.id ${oneOf(ids)}`,
    project !== undefined && sql`t.project = ${project}`,
    statuses && sql`t.status ${oneOf(statuses)}`,
    assignee !== undefined && sql`t.assignee = ${assignee} or t.claimed_by = ${assignee}`,
    openTo && sql`t.assignee is null or t.assignee = ${openTo.agent}`,
    openTo && sql`t.status = 'pending' or (t.status = 'in_progress' and coalesce(t.lease_until, 0) <= ${openTo.now})`,
  );
  const order = statuses?.join() === "done" ? sql`t.updated_at desc` : BY_URGENCY;
  return selectRecords(
    db,
    taskRecord,
    sql`${condition}
    order by ${order}, t.id
    limit ${limit} offset ${offset}`,
  );
}
