import * as z from "zod";
import { projectToRead, projectToWrite } from "../../memory/projects/names.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label, Name } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { required } from "../../store/runtime/required.ts";
import { requireAssignee } from "../agents/agents.ts";
import { StateOutput, workingState } from "../agents/operations.ts";
import { renderTask, TaskOutput, taskHeadline, taskOutput } from "./output.ts";
import { listTasks } from "./sql.ts";
import { PRIORITIES, TASK_STATUSES, type Task } from "./task.ts";
import { claimTask, newTask, requireTask, storeTask, updateTask } from "./tasks.ts";

const ACTIONS = ["list", "create", "claim", "update", "state", "clear_state"] as const;

const Input = z.strictObject({
  action: z.enum(ACTIONS).optional().describe("What to do"),
  id: Label.optional().describe("The task"),
  title: Label.optional().describe("One line"),
  description: z.string().max(100_000).optional().describe("The work"),
  assignee: Name.optional().describe("A known agent"),
  priority: z.enum(PRIORITIES).optional().describe("Default: medium"),
  criteria: z.array(z.string().max(2_000)).max(100).optional().describe("Done when"),
  status: z.enum(TASK_STATUSES).optional().describe("Its stage"),
  note: z.string().max(100_000).optional().describe("For its history"),
  by: Name.optional().describe("Who asks for it, if not you"),
  project: Label.optional().describe("Its project"),
  lease_minutes: z.number().positive().max(43_200).optional().describe("How long the claim lasts"),
  force: z.boolean().optional().describe("Even while another agent holds it; for an owner"),
  all: z.boolean().optional().describe("Also those that are done"),
  limit: z.int().min(1).max(1_000).default(30).describe("Most tasks"),
  offset: z.int().min(0).default(0).describe("Tasks to pass over"),
});
type Input = z.output<typeof Input> & { action: (typeof ACTIONS)[number] };

function actionOf({ action, id, title, ...fields }: z.output<typeof Input>): Input["action"] {
  const { status, note, description, assignee, priority, criteria } = fields;
  const edits = title || status || note || description || assignee || priority || criteria;
  return action ?? (id && edits ? "update" : title ? "create" : "list");
}

async function create(context: Context, input: Input): Promise<Task> {
  const { description, criteria, priority, assignee, by } = input;
  const title = required(input, "title");
  if (assignee) await requireAssignee(context, assignee);
  const project = await projectToWrite(context, input.project);
  // Without an owner's access, `by` cannot put another's name on a task.
  const agent = context.caller.access === "owner" ? by : undefined;
  return storeTask(
    context,
    await newTask(context, { title, description, criteria, priority, assignee, project, agent }),
  );
}

async function tasksFor(context: Context, input: Input): Promise<Task[]> {
  const { action, id, title, description, criteria, priority, assignee, status, lease_minutes: minutes } = input;
  if (action === "create") return [await create(context, input)];
  if (action === "update") {
    const edit = { title, description, criteria, priority, assignee, status };
    return [await updateTask(context, required(input, "id"), edit, input.note, minutes, input.force)];
  }
  const project = await projectToRead(context, input.project);
  if (action === "claim") return [(await claimTask(context, { id, project, minutes })) ?? []].flat();
  if (id) return [await requireTask(context, context.db, id)];
  const statuses = status ? [status] : TASK_STATUSES.filter((each) => input.all || each !== "done");
  return listTasks(context.db, context.caller, { project, statuses, assignee }, input.limit + 1, input.offset);
}

export const task = defineOperation({
  summary: "Hand work from one agent to another",
  access: "read",
  accessFor(input) {
    if (input.force) return "owner";
    return actionOf(input) === "list" || (input.action === "state" && !input.note) ? "read" : "write";
  },
  input: Input,
  output: z.object({
    action: z.enum(ACTIONS).describe("What was done"),
    id: z.string().optional().describe("Of the task that was created, claimed or updated"),
    tasks: z.array(TaskOutput).describe("Those that were listed or changed"),
    next_offset: z.int().nullable().describe("Where the next page starts; null at the end"),
    state: StateOutput.optional().describe("The agent's working state"),
    batch: z.string().optional().describe("Of an update, for `undo`"),
  }),
  tool: {
    description: "Hand work between agents. state: read, or set by note, your private scratchpad.",
    fields: ["action", "id", "title", "description", "assignee", "priority", "criteria", "status", "note"],
  },
  commands: [
    {
      path: "task create",
      summary: "Create a task",
      args: ["title..."],
      flags: ["description", "assignee", "priority", "criteria", "project"],
      fixed: { action: "create" },
      example: "Upgrade the cache --assignee codex",
    },
    {
      path: "task list",
      summary: "List tasks, the most urgent first",
      flags: ["status", "assignee", "project", "all", "limit", "offset"],
      fixed: { action: "list" },
      example: "--status pending",
    },
    {
      path: "task show",
      summary: "Show a task and its history",
      args: ["id"],
      flags: [],
      fixed: { action: "list" },
      example: "ID",
    },
    {
      path: "task claim",
      summary: "Take a task, by default the most urgent that is open to you",
      args: ["id"],
      flags: ["project", "lease_minutes"],
      fixed: { action: "claim" },
    },
    {
      path: "task update",
      summary: "Move a task on, edit it or add a note; it renews your claim",
      args: ["id"],
      flags: ["status", "note", "title", "description", "assignee", "priority", "criteria", "lease_minutes", "force"],
      fixed: { action: "update" },
      example: 'ID --note "Half done"',
    },
  ],
  async run(given, context) {
    const input = { ...given, action: actionOf(given) };
    const { action, limit, offset } = input;
    const blank = { action, tasks: [], next_offset: null };
    if (action === "state" || action === "clear_state") {
      const request = { text: action === "state" ? input.note : undefined, clear: action === "clear_state" };
      return { ...blank, state: await workingState.run(request, context) };
    }
    const tasks = await tasksFor(context, input);
    return {
      action,
      ...(action !== "list" && tasks[0] && { id: tasks[0].id }),
      ...(action === "update" && { batch: context.batch.id }),
      tasks: tasks.slice(0, limit).map((each) => taskOutput(each, context.now())),
      next_offset: tasks.length > limit ? offset + limit : null,
    };
  },
  render({ action, tasks, next_offset, state }, view, input) {
    const { id } = input();
    if (state) return workingState.render(state, view, () => ({}));
    if (tasks.length === 0) return action === "claim" ? "No task is waiting for you." : "No tasks.";
    const inFull = action === "claim" || (action === "list" && id !== undefined);
    const lines = tasks.map((each) => (inFull ? renderTask(each) : taskHeadline(each)));
    return [...lines, ...(next_offset ? [`More at offset ${next_offset}.`] : [])].join("\n");
  },
});
