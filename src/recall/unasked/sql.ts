import { column, type Db, scalar } from "../../store/db/database.ts";
import { allOf, oneOf, type Sql, sql } from "../../store/db/sql.ts";
import { projectOpenTo } from "../../store/records/visibility.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { Occasion } from "./output.ts";

/** One line that a conversation was told. A row with no text only marks a start, a prompt or a compaction. */
export type Told = {
  id: string;
  conversation: string;
  /** Empty for the conversation's own agent. */
  subagent: string;
  time: number;
  /** Among the lines that were told together. */
  place: number;
  occasion: Occasion | "compaction";
  agent: string;
  project: string | null;
  kind: string;
  target: string | null;
  /** The record whose visibility it shares. */
  source: string | null;
  said: number | null;
  text: string;
  why: string;
  tokens: number;
};

export function saveTold(tx: Db, rows: Told[]): Promise<void> {
  return tx.insert("told", rows, sql`on conflict (id) do nothing`);
}

export function dropToldBefore(tx: Db, time: number): Promise<number> {
  return tx.run(sql`delete from told where time < ${time}`);
}

export function dropTold(tx: Db, ids: string[]): Promise<number> {
  return tx.run(sql`delete from told where id ${oneOf(ids)}`);
}

export function toldIn(db: Db, conversation: string, agent: string): Promise<Told[]> {
  return db.all(sql`select * from told where conversation = ${conversation} and agent = ${agent}`);
}

/** For each of an agent's latest prompts, whether it was told anything. A prompt's mark has place 0, and its first line 1. */
export async function latestPrompts(db: Db, agent: string, limit: number): Promise<boolean[]> {
  const rows = await db.all<Pick<Told, "place" | "text">>(sql`select place, substr(text, 1, 1) as text from told
    where occasion = 'prompt' and agent = ${agent} and place <= 1 order by time desc, place limit ${2 * limit}`);
  return rows.flatMap(({ text }, at) => (text ? [] : rows[at + 1]?.place === 1)).slice(0, limit);
}

export function allLinesTold(db: Db): Promise<Pick<Told, "id" | "occasion" | "kind" | "target" | "source" | "text">[]> {
  return db.all(sql`select id, occasion, kind, target, source, text from told where text <> ''`);
}

export interface ToldFilter {
  conversation?: string;
  project?: string;
  target?: string;
  since?: number;
  /** Leaves out wake-up. */
  recalled?: boolean;
}

/** An owner sees what every agent was told, and an agent what it was told itself. */
function matching(viewer: Caller, { conversation, project, target, since, recalled }: ToldFilter): Sql {
  return allOf(
    sql`text <> ''`,
    viewer.access !== "owner" && sql`agent = ${viewer.agent}`,
    projectOpenTo(viewer, sql`project`, (conversation ?? project ?? target) !== undefined),
    conversation !== undefined && sql`conversation = ${conversation}`,
    project !== undefined && sql`project = ${project}`,
    target !== undefined && sql`target = ${target}`,
    since !== undefined && sql`time >= ${since}`,
    recalled && sql`occasion <> 'start'`,
  );
}

/** Newest first, and what was told together in its own order. */
export function listTold(db: Db, viewer: Caller, filter: ToldFilter, limit: number): Promise<Told[]> {
  return db.all(sql`select * from told where ${matching(viewer, filter)} order by time desc, place, id limit ${limit}`);
}

export type Tally = Pick<Told, "time" | "kind" | "tokens" | "target" | "conversation">;

export function toldTallies(db: Db, viewer: Caller, since: number): Promise<Tally[]> {
  return db.all(sql`select time, kind, tokens, target, conversation from told
    where ${matching(viewer, { since, recalled: true })} order by time`);
}

export async function keepsPrivate(db: Db, agent: string): Promise<boolean> {
  return (await scalar(db, sql`select 1 from memories where private = 1 and agent = ${agent} limit 1`)) !== undefined;
}

/** The ids of the conversations that a caller's name for one may stand for. */
export async function conversationsCalled(db: Db, name: string, folded: string): Promise<string[]> {
  return [name, ...(await column<string>(db, sql`select id from conversations where folded_title = ${folded}`))];
}

/** The start of what the user last said in these conversations, latest first. */
export function lastPrompts(db: Db, visible: Sql, conversations: string[], limit: number): Promise<string[]> {
  return column(
    db,
    sql`select substr(m.text, 1, 2000) from memories m where m.conversation ${oneOf(conversations)}
      and m.speaker = 'user' and ${visible} order by m.position desc limit ${limit}`,
  );
}
