import { type Db, scalar } from "../../store/db/database.ts";
import { allOf, oneOf, sql } from "../../store/db/sql.ts";
import { seenBy, selectRecords } from "../../store/records/rows.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import type { Agent, WorkingState } from "./record.ts";
import { agentRecord, workingStateRecord } from "./record.ts";

/** The most recently seen first. */
export function listAgents(db: Db, viewer: Viewer, name?: string): Promise<Agent[]> {
  const condition = allOf(seenBy(agentRecord, viewer), name !== undefined && sql`t.name = ${name}`);
  return selectRecords(db, agentRecord, sql`${condition} order by t.seen_at desc, t.name`);
}

/** Makes agents known, and changes nothing of those that are. */
export function introduceAgents(tx: Db, names: string[], time: number): Promise<void> {
  const rows = names.map((name) => ({ name, metadata: "{}", created_at: time, seen_at: time }));
  return tx.insert("agents", rows, sql`on conflict (name) do nothing`);
}

export async function markSeen(tx: Db, names: string[], time: number): Promise<void> {
  await tx.run(sql`update agents set seen_at = ${time} where name ${oneOf(names)} and seen_at < ${time}`);
}

/** It is registered, or has written something. */
export async function isKnownAgent(db: Db, name: string): Promise<boolean> {
  const query = sql`select 1 where exists (select 1 from agents where name = ${name})
    or exists (select 1 from batches where agent = ${name}) or exists (select 1 from memories where agent = ${name})`;
  return (await scalar(db, query)) !== undefined;
}

export function listWorkingStates(db: Db, viewer: Viewer): Promise<WorkingState[]> {
  return selectRecords(db, workingStateRecord, sql`${seenBy(workingStateRecord, viewer)} order by t.agent, t.key`);
}

export function saveWorkingState(tx: Db, state: WorkingState): Promise<void> {
  return tx.insert(
    "working_states",
    [{ ...state, private: 1 }],
    sql`on conflict (agent, key) do update set project = excluded.project, text = excluded.text, time = excluded.time`,
  );
}

export function deleteWorkingStates(tx: Db, agent: string, keys: string[]): Promise<number> {
  return tx.run(sql`delete from working_states where agent = ${agent} and key ${oneOf(keys)}`);
}
