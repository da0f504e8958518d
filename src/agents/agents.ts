import { HaimaError } from "../base/errors.ts";
import { projectToWrite } from "../projects/names.ts";
import { logChanges } from "../records/log.ts";
import { normaliseName } from "../runtime/caller.ts";
import type { Context } from "../runtime/context.ts";
import { cleanValue } from "../text/clean.ts";
import type { Agent, WorkingState } from "./agent.ts";
import {
  deleteWorkingStates,
  isKnownAgent,
  listAgents,
  listWorkingStates,
  saveAgent,
  saveWorkingState,
} from "./sql.ts";

const MOST_STATES = 1_000;

/** Fields that are left out stay as they were. An agent describes itself; only an owner describes another. */
export async function registerAgent(context: Context, draft: Pick<Agent, "name"> & Partial<Agent>): Promise<Agent> {
  const { caller, batch } = context;
  const name = normaliseName(draft.name);
  if (name !== caller.agent && caller.access !== "owner") {
    throw new HaimaError("FORBIDDEN", "Only an owner may register another agent.", "Leave out the name.");
  }
  const { personality, metadata } = await cleanValue(draft);
  return context.db.write(async (tx) => {
    const [known] = await listAgents(tx, name);
    const before = { personality: known?.personality ?? null, metadata: known?.metadata ?? {} };
    const after = {
      personality: personality === undefined ? before.personality : personality || null,
      metadata: metadata ?? before.metadata,
    };
    const createdAt = known?.createdAt ?? draft.createdAt ?? batch.time;
    const agent = { name, ...after, createdAt, seenAt: Math.max(known?.seenAt ?? 0, draft.seenAt ?? batch.time) };
    await saveAgent(tx, agent);
    if (!known || JSON.stringify(before) !== JSON.stringify(after))
      await logChanges(tx, batch, [{ kind: "agent", target: name, action: "update", before, after }]);
    return agent;
  });
}

export async function requireAssignee({ db, config, caller }: Context, name: string): Promise<void> {
  const listed = config.tasks.assignees.map(normaliseName);
  if (name === caller.agent || listed.includes(name) || (await isKnownAgent(db, name))) return;
  const known = [...new Set([...listed, ...(await listAgents(db)).map((agent) => agent.name)])].slice(0, 20);
  throw new HaimaError(
    "NOT_FOUND",
    `assignee: no agent is called "${name}".${known.length > 0 ? ` Registered: ${known.join(", ")}.` : ""}`,
    "Check the spelling, or add it with `haima agent register NAME`.",
  );
}

/** Working state is scratch space. It stays out of the change log, so that clearing it leaves nothing behind. */
export async function setWorkingState(context: Context, key: string, text: string): Promise<void> {
  const { caller, batch } = context;
  const project = await projectToWrite(context, undefined);
  const state: WorkingState = { agent: caller.agent, project, time: batch.time, ...(await cleanValue({ key, text })) };
  await context.db.write(async (tx) => {
    const others = (await listWorkingStates(tx, caller)).filter((held) => held.key !== key);
    if (others.length >= MOST_STATES)
      throw new HaimaError("TOO_LARGE", `Working state holds at most ${MOST_STATES} keys.`, "Clear some.");
    await saveWorkingState(tx, state);
  });
}

/** One key, or all. Returns how many there were. */
export function clearWorkingState({ db, caller }: Context, key: string | undefined): Promise<number> {
  return db.write(async (tx) => {
    const keys = (await listWorkingStates(tx, caller)).map((state) => state.key);
    return deleteWorkingStates(tx, caller.agent, key === undefined ? keys : keys.filter((held) => held === key));
  });
}
