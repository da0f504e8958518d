import { groupBy } from "../../base/group-by.ts";
import { memoriesMatching } from "../../memory/memories/filter.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { Work } from "../../outside/sources/work-shape.ts";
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
  /** The file that the agent usually changed for it. */
  file: string | undefined;
}

interface Asked extends Chore {
  text: string;
  conversation: string;
  time: number;
  num: number;
}

const LEAST_CONVERSATIONS = 4;
const LATEST = 300;
const ASKS_FOLLOWED = 6;
const MESSAGES_FOLLOWED = 8;

export function saveChores(tx: Db, chores: Chore[]): Promise<void> {
  const rows = chores.map((chore) => ({ ...chore }));
  return tx.insert("chores", rows, sql`on conflict (memory, chore) do nothing`);
}

/** The file that was changed for it in most of the latest conversations. */
async function usualFile({ db, caller }: Context, asks: Asked[]): Promise<string | undefined> {
  const latest = [...groupBy(asks, ({ conversation }) => conversation).values()]
    .map(([ask]) => ask!)
    .slice(0, ASKS_FOLLOWED);
  const changed: string[] = [];
  for (const { conversation: chat, num } of latest) {
    const page = { after: num - 1, limit: MESSAGES_FOLLOWED };
    const messages = await listHeads(db, caller, { chat, kinds: ["message"] }, page);
    const next = messages.findIndex(({ speaker }, at) => at > 0 && speaker === messages[0]!.speaker);
    const turn = messages.slice(0, next < 0 ? undefined : next);
    changed.push(...new Set(turn.flatMap(({ context }) => Work.safeParse(context?.work).data?.files ?? [])));
  }
  const [most = []] = [...groupBy(changed, (file) => file).values()].sort((a, b) => b.length - a.length);
  return most.length * 2 > latest.length ? most[0] : undefined;
}

/** What the user keeps having to ask for in a project, the most asked first, each in its shortest wording. */
export async function recurringChores(context: Context, project: string, limit: number): Promise<RecurringChore[]> {
  const { db, caller } = context;
  const rows = await db.all<Asked>(
    sql`select c.memory, c.chore, c.start, c.length, m.text, m.conversation, m.time, m.num from chores c cross join memories m
      where m.id = c.memory and ${memoriesMatching(caller, { project })} order by m.time desc, m.num desc limit ${LATEST}`,
  );
  const taken = await takenBack(
    db,
    rows.map(({ memory }) => memory),
  );
  const meant = rows.filter(({ memory }) => !taken.has(memory));
  const recurring = [...groupBy(meant, ({ chore }) => chore).values()]
    .map((asked) => {
      const { text, start, length, memory } = asked.toSorted((a, b) => a.length - b.length).at(0)!;
      const conversations = new Set(asked.map(({ conversation }) => conversation)).size;
      return { text: text.slice(start, start + length), source: memory, time: asked[0]!.time, conversations, asked };
    })
    .filter(({ conversations }) => conversations >= LEAST_CONVERSATIONS)
    .sort((a, b) => b.conversations - a.conversations)
    .slice(0, limit);
  return Promise.all(
    recurring.map(async ({ asked, ...chore }) => ({ ...chore, file: await usualFile(context, asked) })),
  );
}
