import { memoriesMatching } from "../../memory/memories/filter.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import { type Db, scalar } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import { visibleTo } from "../../store/records/visibility.ts";
import type { Caller } from "../../store/runtime/caller.ts";

const MESSAGES_A_STEP = 200;

/** People's chats with each other have neither speaker, and get no recap. */
const WITH_AN_ASSISTANT = sql`m.kind = 'message' and m.speaker in ('user', 'assistant') and m.conversation is not null`;

export interface MessageRow {
  id: string;
  conversation: string;
  agent: string;
  project: string | null;
  speaker: string;
  time: number;
  context: string | null;
  text: string;
}

/**
 * The conversations that have a matching message, by their latest such message. It walks back in time and stops when it
 * has enough, so the size of the store does not matter.
 */
export async function latestConversations(
  db: Db,
  viewer: Caller,
  filter: MemoryFilter,
  count: number,
): Promise<string[]> {
  const found = new Set<string>();
  // Looking for one more than there are would read every message.
  const most = await scalar<number>(
    db,
    sql`select count(*) from (select 1 from conversations limit ${count}) c
      where exists (select 1 from memories where folded_speaker in ('user', 'assistant'))`,
  );
  for (let { until } = filter; found.size < most!; ) {
    const rows = await db.all<{ conversation: string; time: number }>(sql`select m.conversation, m.time from memories m
      where ${WITH_AN_ASSISTANT} and ${memoriesMatching(viewer, { ...filter, until })}
        and not (m.conversation ${oneOf([...found])})
      order by m.time desc, m.num desc limit ${MESSAGES_A_STEP}`);
    for (const { conversation } of rows) found.add(conversation);
    if (rows.length < MESSAGES_A_STEP) break;
    until = rows.at(-1)!.time + 1;
  }
  return [...found].slice(0, count);
}

/** What the viewer may see of a conversation now, in the order in which it was said. `ends` leaves out its middle. */
export function messagesOf(db: Db, viewer: Caller, conversation: string, ends?: number): Promise<MessageRow[]> {
  const last = sql`(select max(position) from memories where conversation = ${conversation})`;
  const own = sql`select num from memories where conversation = ${conversation}`;
  const within =
    ends === undefined
      ? sql`m.conversation = ${conversation}`
      : sql`m.num in (${own} and position < ${ends} union ${own} and position > ${last} - ${ends})`;
  return db.all(sql`select m.id, m.conversation, m.agent, m.project, m.speaker, m.time, m.context, m.text from memories m
    where ${within} and m.speaker in ('user', 'assistant') and m.state = 'active'
      and ${visibleTo(viewer, "m", true)} order by m.position, m.num`);
}

/** A title is made from the messages, so it is withheld once one of them has been taken back. */
export async function untaintedTitles(db: Db, ids: string[]): Promise<Map<string, string | null>> {
  const rows = await db.all<{ id: string; title: string | null }>(sql`select c.id, c.title from conversations c
    where c.id ${oneOf(ids)} and c.title is not null and not exists (select 1 from memories m
      where m.conversation = c.id and (m.state in ('forgotten', 'withdrawn') or m.id in (select corrected from corrections)))`);
  return new Map(rows.map(({ id, title }) => [id, title]));
}
