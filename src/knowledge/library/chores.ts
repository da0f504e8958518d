import { groupBy } from "../../base/group-by.ts";
import { memoriesMatching } from "../../memory/memories/filter.ts";
import type { Db } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import { takenBack } from "./taken-back.ts";

/** Where a message asks for a part of the work that the agent had left undone, such as "update the changelog". */
export interface Chore {
  memory: string;
  /** The same for the same verb and object. */
  chore: string;
  start: number;
  length: number;
}

export interface RecurringChore {
  text: string;
  source: string;
  time: number;
  conversations: number;
}

const LEAST_CONVERSATIONS = 4;
const LATEST = 300;

export function saveChores(tx: Db, chores: Chore[]): Promise<void> {
  const rows = chores.map((chore) => ({ ...chore }));
  return tx.insert("chores", rows, sql`on conflict (memory, chore) do nothing`);
}

/** What the user keeps having to ask for in a project, the most asked first, each in its shortest wording. */
export async function recurringChores(
  { db, caller }: Context,
  project: string,
  limit: number,
): Promise<RecurringChore[]> {
  const rows = await db.all<Chore & { text: string; conversation: string; time: number }>(
    sql`select c.memory, c.chore, c.start, c.length, m.text, m.conversation, m.time from chores c cross join memories m
      where m.id = c.memory and ${memoriesMatching(caller, { project })} order by m.time desc, m.num desc limit ${LATEST}`,
  );
  const taken = await takenBack(
    db,
    rows.map(({ memory }) => memory),
  );
  const meant = rows.filter(({ memory }) => !taken.has(memory));
  return [...groupBy(meant, ({ chore }) => chore).values()]
    .map((asked) => {
      const { text, start, length, memory } = asked.toSorted((a, b) => a.length - b.length).at(0)!;
      const conversations = new Set(asked.map(({ conversation }) => conversation)).size;
      return { text: text.slice(start, start + length), source: memory, time: asked[0]!.time, conversations };
    })
    .filter(({ conversations }) => conversations >= LEAST_CONVERSATIONS)
    .sort((a, b) => b.conversations - a.conversations)
    .slice(0, limit);
}
