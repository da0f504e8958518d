import { derivedId } from "../../base/ids.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import { allocate } from "../../store/db/counters.ts";
import { column, type Db, scalar } from "../../store/db/database.ts";
import { allOf, oneOf, raw, type Sql, sql } from "../../store/db/sql.ts";
import { type Viewer, visibleTo } from "../../store/records/visibility.ts";
import type { CheckRun } from "./checks.ts";
import { lessonKeyOf, type Met } from "./lesson.ts";
import type { Failure } from "./remedy.ts";

/** The last step that was read. A change to how lessons are derived takes a new name, and so reads all again. */
const READ_UP_TO = "lessons 1";
/** It moves whenever the derived rows do. */
const TURN = "lessons turn";

/** Lessons rest on this many of the latest failures, so that their cost does not grow with the store. */
const MOST_FAILURES = 2_000;
const MOST_CHECK_RUNS = 500;

export const lessonId = (project: string | null, key: string): string => derivedId("l", project, key);

const counter = async (db: Db, name: string): Promise<number> =>
  (await scalar<number>(db, sql`select value from counters where name = ${name}`)) ?? 0;

export const turnOf = (db: Db): Promise<number> => counter(db, TURN);
export const nextTurn = (tx: Db): Promise<number> => allocate(tx, TURN, 1);

export interface Backlog {
  /** Each conversation to read, and the time of its first new step. Null asks for all of it. */
  conversations: Map<string, number | null>;
  /** How many row numbers the new steps span. */
  advance: number;
}

export async function backlogOf(db: Db, mostSteps: number, mostConversations: number): Promise<Backlog> {
  const from = await counter(db, READ_UP_TO);
  const steps = await db.all<{ num: number; conversation: string | null; time: number }>(
    sql`select num, conversation, time from memories where kind = 'step' and num > ${from} order by num limit ${mostSteps}`,
  );
  const conversations: Backlog["conversations"] = new Map();
  for (const { conversation, time } of steps)
    if (conversation) conversations.set(conversation, Math.min(time, conversations.get(conversation) ?? time));
  for (const id of await column<string>(db, sql`select conversation from unlearnt limit ${mostConversations}`))
    conversations.set(id, null);
  return { conversations, advance: (steps.at(-1)?.num ?? from) - from };
}

export type EventRow = Pick<Memory, "id" | "kind" | "time" | "project" | "speaker" | "text"> & {
  context: string | null;
};

/** The time from which a conversation is read again: that of the step which lies `reach` before its first new one. */
export function reachBack(db: Db, conversation: string, time: number, reach: number): Promise<number | undefined> {
  return scalar(
    db,
    sql`select time from memories where conversation = ${conversation} and position is null and state = 'active'
      and time + 0 < ${time} order by time + 0 desc limit 1 offset ${reach}`,
  );
}

export function eventRows(db: Db, conversation: string, since: number): Promise<EventRow[]> {
  return db.all(sql`select id, kind, time, project, speaker, context, text from memories
    where conversation = ${conversation} and state = 'active' and time + 0 >= ${since} order by time + 0, num`);
}

/** Before any memory's time. */
export const THE_START: number = Number.MIN_SAFE_INTEGER;

export interface Derived {
  conversation: string;
  since: number;
  projectOf: Map<string, string | null>;
  failures: Failure[];
  checkRuns: CheckRun[];
}

export async function saveDerived(tx: Db, all: Derived[], advance: number): Promise<void> {
  for (const { conversation, since, projectOf, failures, checkRuns } of all) {
    for (const table of ["failures", "check_runs"])
      await tx.run(sql`delete from ${raw(table)} where conversation = ${conversation} and time >= ${since}`);
    await tx.insert(
      "failures",
      failures.map((failure) => {
        const project = projectOf.get(failure.id)!;
        const lessons = failure.remedies.map((remedy) => lessonId(project, lessonKeyOf(failure, remedy))).join(" ");
        return {
          step: failure.id,
          conversation,
          project,
          time: failure.time,
          lessons,
          failure: JSON.stringify(failure),
        };
      }),
    );
    await tx.insert(
      "check_runs",
      checkRuns.map((run) => ({
        ...run,
        command: run.command.toWellFormed(),
        worked: Number(run.worked),
        conversation,
        project: projectOf.get(run.step)!,
      })),
    );
  }
  await tx.run(
    sql`delete from unlearnt where conversation ${oneOf(all.flatMap(({ conversation, since }) => (since === THE_START ? conversation : [])))}`,
  );
  await allocate(tx, READ_UP_TO, advance);
  await nextTurn(tx);
}

/** Takes out at once all that was derived from these memories' conversations, and leaves them to be read again. */
export async function unlearn(tx: Db, ids: string[]): Promise<void> {
  const conversations = await column<string>(
    tx,
    sql`select c.conversation from (select distinct conversation from memories where id ${oneOf(ids)}) c
      where exists (select 1 from memories s where s.conversation = c.conversation and s.position is null)`,
  );
  if (conversations.length === 0) return;
  for (const table of ["failures", "check_runs"])
    await tx.run(sql`delete from ${raw(table)} where conversation ${oneOf(conversations)}`);
  const rows = conversations.map((conversation) => ({ conversation }));
  await tx.insert("unlearnt", rows, sql`on conflict (conversation) do nothing`);
  await nextTurn(tx);
}

/** A derived row, under the name `t`, is seen by those who see its step. */
function seen(viewer: Viewer, project: string | null): Sql {
  return allOf(
    project === null ? sql`t.project is null` : sql`t.project = ${project}`,
    sql`m.id = t.step`,
    visibleTo(viewer, "m", true),
  );
}

/** Newest first. */
export async function failuresOf(db: Db, viewer: Viewer, project: string | null): Promise<Met[]> {
  const rows = await db.all<{ conversation: string; failure: string }>(
    sql`select t.conversation, t.failure from failures t cross join memories m where ${seen(viewer, project)}
      order by t.time desc, m.num desc limit ${MOST_FAILURES}`,
  );
  return rows.map(({ conversation, failure }) => Object.assign(JSON.parse(failure), { conversation }));
}

export function checkRunsOf(
  db: Db,
  viewer: Viewer,
  project: string | null,
): Promise<(Omit<CheckRun, "worked"> & { worked: number; conversation: string })[]> {
  return db.all(sql`select t.step, t.time, t.purpose, t.command, t.worked, t.conversation
    from check_runs t cross join memories m where ${seen(viewer, project)}
    order by t.time desc, m.num desc limit ${MOST_CHECK_RUNS}`);
}

/** The projects in which the viewer sees any lesson, or the one with this id. */
export function projectsWithLessons(db: Db, viewer: Viewer, id?: string): Promise<(string | null)[]> {
  const holds = id === undefined ? sql`t.lessons <> ''` : sql`t.lessons like ${`%${id}%`}`;
  return column(
    db,
    sql`select distinct t.project from failures t cross join memories m
      where ${holds} and m.id = t.step and ${visibleTo(viewer, "m", id !== undefined)}`,
  );
}
