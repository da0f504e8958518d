import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { cleanValue } from "../../base/text/clean.ts";
import { projectToWrite } from "../../memory/projects/names.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendOne } from "../../store/records/write.ts";
import { normaliseName } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Agent, WorkingState } from "./record.ts";
import { agentRecord } from "./record.ts";
import {
  deleteWorkingStates,
  introduceAgents,
  isKnownAgent,
  listAgents,
  listWorkingStates,
  markSeen,
  saveWorkingState,
} from "./sql.ts";

const MOST_STATES = 1_000;

/** Fields that are left out stay as they were. An agent describes itself; only an owner describes another. */
export async function registerAgent(
  context: Context,
  draft: Pick<Agent, "name"> & Partial<Pick<Agent, "personality" | "metadata">>,
): Promise<Agent> {
  const { caller, batch } = context;
  const name = normaliseName(draft.name);
  if (name !== caller.agent && caller.access !== "owner") {
    throw new HaimaError("FORBIDDEN", "Only an owner may register another agent.", "Leave out the name.");
  }
  const { personality, metadata } = await cleanValue(draft);
  return context.db.write(async (tx) => {
    await introduceAgents(tx, [name], batch.time);
    await markSeen(tx, [name], batch.time);
    const [known] = await listAgents(tx, EVERYTHING, name);
    return amendOne(context, tx, agentRecord, known!, "update", {
      personality: personality === "" ? null : personality,
      metadata,
    });
  });
}

export async function requireAssignee({ db, config, caller }: Context, name: string): Promise<void> {
  const listed = config.tasks.assignees.map(normaliseName);
  if (name === caller.agent || listed.includes(name) || (await isKnownAgent(db, name))) return;
  const known = [
    ...new Set([...(caller.projects ? [] : listed), ...(await listAgents(db, caller)).map((agent) => agent.name)]),
  ].slice(0, 20);
  throw new HaimaError(
    "NOT_FOUND",
    say`assignee: no agent is called "${name}".${known.length > 0 ? ` Registered: ${known.join(", ")}.` : ""}`,
    "Check the spelling, or add it with `haima agent register NAME`.",
  );
}

export async function setWorkingState(context: Context, key: string, text: string): Promise<void> {
  const { caller, batch } = context;
  const project = await projectToWrite(context, undefined);
  const state: WorkingState = {
    agent: caller.agent,
    project,
    private: true,
    time: batch.time,
    ...(await cleanValue({ key, text })),
  };
  await context.db.write(async (tx) => {
    const others = (await listWorkingStates(tx, caller)).filter((held) => held.key !== key);
    if (others.length >= MOST_STATES)
      throw new HaimaError("TOO_LARGE", say`Working state holds at most ${MOST_STATES} keys.`, "Clear some.");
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
