import { type Db, scalar } from "../db/database.ts";
import { allOf, oneOf, sql } from "../db/sql.ts";
import { type Viewer, visibleTo } from "../records/visibility.ts";
import type { Agent, WorkingState } from "./agent.ts";

/** The most recently seen first. */
export async function listAgents(db: Db, name?: string): Promise<Agent[]> {
  const rows = await db.all<Omit<Agent, "metadata"> & { metadata: string }>(
    sql`select name, personality, metadata, created_at as "createdAt", seen_at as "seenAt" from agents
      where ${allOf(name !== undefined && sql`name = ${name}`)} order by seen_at desc, name`,
  );
  return rows.map((row) => ({ ...row, metadata: JSON.parse(row.metadata) }));
}

/** An agent that is there already keeps its creation time. */
export function saveAgent(tx: Db, { name, personality, metadata, createdAt, seenAt }: Agent): Promise<void> {
  return tx.insert(
    "agents",
    [{ name, personality, metadata: JSON.stringify(metadata), created_at: createdAt, seen_at: seenAt }],
    sql`on conflict (name) do update
      set personality = excluded.personality, metadata = excluded.metadata, seen_at = excluded.seen_at`,
  );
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
  return db.all(sql`select w.agent, w.key, w.project, w.text, w.time from working_states w
    where ${visibleTo(viewer, "w")} order by w.agent, w.key`);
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
