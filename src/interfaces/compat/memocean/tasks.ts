import { randomBytes } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { PRIORITIES, TASK_STATUSES } from "../../../knowledge/tasks/task.ts";
import { objectOf, objectsOf } from "../../../outside/sources/json.ts";
import { isFile, objectIn, readText } from "../../../outside/sources/stores/store.ts";
import { noteCopy } from "../../../store/records/copies.ts";
import { normaliseName } from "../../../store/runtime/caller.ts";
import { expandPath } from "../../../store/settings/home.ts";
import type { Config } from "../../../store/settings/settings.ts";
import type { Session } from "../../client/tool.ts";
import { argumentsFor, creditedTo, translate } from "../translation.ts";
import { titleSlug } from "./slugs.ts";

const DEFAULT_TEAM = ["builder", "reviewer", "assistant"];

/** Where MemOcean's bots look for their task files. */
function dataRoot({ environment, home }: Config): string {
  return expandPath(environment.MEMOCEAN_DATA_DIR || environment.CHANNELLAB_BOTS_ROOT || home, environment);
}

function teamAt(root: string): string[] {
  const path = join(root, "shared", "team-config.json");
  const { assistants, shared_pools } = (isFile(path) && objectIn(readText(path))) || {};
  const members = [assistants, ...Object.values(objectOf(shared_pools))].flatMap(objectsOf);
  return members.length > 0 ? members.map(({ state_dir }) => normaliseName(String(state_dir))) : DEFAULT_TEAM;
}

/** A member of the team may not have used haima yet, and only known agents take tasks. */
async function introduce(session: Session, assignee: string, team: string[]): Promise<void> {
  if (team.includes(normaliseName(assignee))) await session.as?.(assignee).call("register_agent", {});
}

export const task_create = translate({
  description: "Hand a task to another agent.",
  input: {
    title: z.string(),
    description: z.string(),
    assigned_to: z.string(),
    assigned_by: z.string().optional(),
    priority: z.string().default("medium").describe(PRIORITIES.join(", ")),
    acceptance_criteria: z.array(z.string()).default([]),
  },
  effect: "adds",
  async run({ title, description, assigned_to, assigned_by, acceptance_criteria: criteria, ...rest }, session) {
    const { priority } = argumentsFor({ priority: z.enum(PRIORITIES) }, rest);
    const root = dataRoot(session.config);
    await introduce(session, assigned_to, teamAt(root));
    const draft = { action: "create", title, description, assignee: assigned_to, priority, criteria } as const;
    const task = (await creditedTo(session, assigned_by).call("task", draft)).tasks[0]!;

    const created_at = task.created_at.replace("Z", "+00:00");
    const stamp = created_at.slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
    const task_id = `${stamp}-${randomBytes(2).toString("hex")}`;
    const filename = `${task_id}-${titleSlug(task.title, 40)}.json`;
    const folder = join(root, "tasks", "pending");
    const by = (session.as && assigned_by) || task.agent;
    // From the stored task, in which secrets are redacted.
    const file = {
      task_id,
      haima_id: task.id,
      title: task.title,
      assigned_to,
      assigned_by: by,
      status: task.status,
      priority,
      created_at,
      spec: { description: task.description, acceptance_criteria: task.criteria },
      history: [{ status: task.status, at: created_at, by, note: "created" }],
      flow: TASK_STATUSES.join(" → "),
    };
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFileAtomic(join(folder, filename), JSON.stringify(file, null, 2), { mode: 0o600 });
    noteCopy(session.config.home, { path: join(folder, filename), what: "export" }, Date.now());
    return {
      task_id,
      filename,
      file_path: join(folder, filename),
      status: task.status,
      assigned_to,
      title: task.title,
    };
  },
});
