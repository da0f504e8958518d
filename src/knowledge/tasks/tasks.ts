import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { cleanValue } from "../../base/text/clean.ts";
import { requireProject } from "../../memory/projects/names.ts";
import type { Db } from "../../store/db/database.ts";
import { findRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { addRecords, amendOne } from "../../store/records/write.ts";
import { normaliseName } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { requireAssignee } from "../agents/agents.ts";
import { eventOf, taskRecord } from "./record.ts";
import { listTasks } from "./sql.ts";
import type { Task } from "./task.ts";
import { isHeld } from "./task.ts";

export type TaskDraft = Pick<Task, "title"> & Partial<Task>;
export type TaskEdit = Partial<Pick<Task, "title" | "description" | "criteria" | "priority" | "assignee" | "status">>;

const UNCLAIMED = { claimedBy: null, connection: null, leaseUntil: null };

/** Redacts and completes a draft. */
export async function newTask(context: Context, given: TaskDraft): Promise<Task> {
  const draft = await cleanValue(given);
  const status = draft.status ?? "pending";
  const task: Task = {
    id: draft.id ?? context.newId("t"),
    state: draft.state ?? "active",
    status,
    title: draft.title,
    description: draft.description ?? "",
    criteria: draft.criteria ?? [],
    priority: draft.priority ?? "medium",
    assignee: draft.assignee ? normaliseName(draft.assignee) : null,
    agent: normaliseName(draft.agent ?? context.caller.agent),
    project: draft.project ?? null,
    claimedBy: draft.claimedBy ?? null,
    connection: draft.connection ?? null,
    leaseUntil: draft.leaseUntil ?? null,
    createdAt: draft.createdAt ?? context.batch.time,
    private: false,
    updatedAt: draft.history?.at(-1)?.time ?? draft.createdAt ?? context.batch.time,
    history: draft.history ?? [eventOf(context.batch, status, "created")],
  };
  requireProject(context.caller, task.project);
  return task;
}

/** A retried request finds its task stored. */
export function storeTask(context: Context, task: Task): Promise<Task> {
  return context.db.write(async (tx) => {
    const [known] = await findRecords(tx, taskRecord, EVERYTHING, [task.id]);
    if (!known) await addRecords(context, tx, taskRecord, [task]);
    return known ?? task;
  });
}

export async function requireTask({ caller }: Context, db: Db, id: string): Promise<Task> {
  const [task] = await listTasks(db, caller, { ids: [id] });
  if (!task) throw new HaimaError("NOT_FOUND", say`There is no task "${id}".`, "List the tasks to see their ids.");
  return task;
}

function held(task: Task): HaimaError {
  const cause = say`${task.claimedBy} holds ${task.id} until ${isoTime(task.leaseUntil!)}.`;
  return new HaimaError("CONFLICT", cause, "Take another task. The holder extends its claim with an update.");
}

function leaseEnd({ config, batch }: Context, minutes: number | undefined): number {
  return batch.time + Math.round((minutes ?? config.tasks.lease_minutes) * 60_000);
}

function claimOf(context: Context, task: Task, minutes: number | undefined): Partial<Task> {
  const { agent, connection } = context.caller;
  if (task.assignee && task.assignee !== agent)
    throw new HaimaError("CONFLICT", say`${task.id} is assigned to ${task.assignee}.`, "Reassign it first.");
  return { status: "in_progress", claimedBy: agent, connection, leaseUntil: leaseEnd(context, minutes) };
}

export interface ClaimRequest {
  /** Without it, the most urgent task that is open to the caller. */
  id?: string;
  project?: string;
  minutes?: number;
}

/** Undefined when no id was given and nothing is waiting. */
export function claimTask(context: Context, { id, project, minutes }: ClaimRequest): Promise<Task | undefined> {
  const { caller, batch } = context;
  return context.db.write(async (tx) => {
    const mine = await listTasks(tx, caller, { statuses: ["in_progress"], assignee: caller.agent });
    const retried = mine.find(({ history }) => history.at(-1)?.batch === batch.id);
    if (retried) return retried;
    const [task] = id
      ? [await requireTask(context, tx, id)]
      : await listTasks(tx, caller, { project, openTo: { agent: caller.agent, now: batch.time } }, 1);
    if (!task) return undefined;
    if (task.status === "review" || task.status === "done")
      throw new HaimaError("CONFLICT", say`The status of ${task.id} is ${task.status}.`, "Set it to pending first.");
    if (isHeld(task, batch.time) && (task.connection !== caller.connection || task.claimedBy !== caller.agent))
      throw held(task);
    const lapsed = task.claimedBy && !isHeld(task, batch.time) ? `; the lease of ${task.claimedBy} had run out` : "";
    return amendOne(context, tx, taskRecord, task, "claim", claimOf(context, task, minutes), `claimed${lapsed}`);
  });
}

/** Anyone may edit a task or add a note. While it is held, its holder or its author moves it on or reassigns it. */
export async function updateTask(
  context: Context,
  id: string,
  given: TaskEdit,
  remark = "",
  minutes?: number,
  force = false,
): Promise<Task> {
  const { caller, batch } = context;
  const { edit, note } = await cleanValue({ edit: given, note: remark });
  if (edit.assignee) await requireAssignee(context, edit.assignee);
  return context.db.write(async (tx) => {
    const task = await requireTask(context, tx, id);
    if (task.history.some((event) => event.batch === batch.id)) return task;
    const differing = Object.entries(edit).filter(
      ([field, value]) => value !== undefined && JSON.stringify(value) !== JSON.stringify(task[field as keyof Task]),
    );
    const patch: Partial<Task> = Object.fromEntries(differing);
    const isHolder = task.claimedBy === caller.agent;
    const isOthers = isHeld(task, batch.time) && !isHolder && !force;
    if (
      isOthers &&
      (edit.status === "in_progress" || ((patch.status || patch.assignee) && task.agent !== caller.agent))
    )
      throw held(task);
    if (patch.assignee && task.status === "in_progress" && !edit.status) patch.status = "pending";
    const next = { ...task, ...patch };
    if (next.status === "pending") Object.assign(patch, UNCLAIMED);
    else if (next.status !== "in_progress") patch.leaseUntil = null;
    else if (isHolder) patch.leaseUntil = leaseEnd(context, minutes);
    else if (edit.status) Object.assign(patch, claimOf(context, next, minutes));
    const changed = differing.map(([field]) => field).join(", ");
    return amendOne(
      context,
      tx,
      taskRecord,
      task,
      "update",
      patch,
      note || (changed ? `changed ${changed}` : "renewed"),
    );
  });
}
