import { DAY } from "../../base/durations.ts";
import { memoriesMatching } from "../../memory/memories/filter.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import { concernsFile, isOnBranch } from "../../memory/memories/touched.ts";
import { objectOf, stringOf, tryJson } from "../../outside/sources/json.ts";
import { column, type Db, scalar } from "../../store/db/database.ts";
import { allOf, joinSql, oneOf, type Sql, sql } from "../../store/db/sql.ts";
import { visibleTo } from "../../store/records/visibility.ts";
import type { Caller } from "../../store/runtime/caller.ts";

const MESSAGES_A_STEP = 200;
const MOST_NAMES = 50;
const MOST_CONTEXTS = 5_000;

/** People's chats with each other have neither speaker, and get no recap. */
const WITH_AN_ASSISTANT = sql`m.kind = 'message' and m.speaker in ('user', 'assistant') and m.conversation is not null`;

export interface RecapFilter extends MemoryFilter {
  /** Any of these. */
  files?: string[];
  branches?: string[];
  /** Leaves out what is dated further ahead of its storing than a time zone explains. */
  isDated?: boolean;
}

function matching(viewer: Caller, filter: RecapFilter): Sql {
  const anyOf = (conditions: Sql[]): Sql => joinSql([sql`1 = 0`, ...conditions], " or ");
  return allOf(
    WITH_AN_ASSISTANT,
    memoriesMatching(viewer, filter),
    filter.files && anyOf(filter.files.map(concernsFile)),
    filter.branches && anyOf(filter.branches.map(isOnBranch)),
    filter.isDated && sql`m.time <= m.stored_at + ${DAY}`,
  );
}

/** The filter with the names that hold its file or branch in their place, where none has exactly that name. */
export async function namesHolding(db: Db, viewer: Caller, given: MemoryFilter): Promise<RecapFilter> {
  const { file, branch, ...rest } = given;
  const filter: RecapFilter = { ...given };
  const isUnknown = async (name: MemoryFilter): Promise<boolean> =>
    (await latestConversations(db, viewer, { ...rest, ...name }, 1)).length === 0;
  const holding = (part: string): string => `%${part.toLowerCase().replace(/[!%_]/g, "!$&")}%`;
  if (file !== undefined && (await isUnknown({ file }))) {
    const paths = sql`select distinct t.path from touched t cross join memories m where m.id = t.memory
      and t.path like ${holding(file.replaceAll("\\", "/").normalize("NFC"))} escape '!' and ${matching(viewer, rest)}
      limit ${MOST_NAMES}`;
    Object.assign(filter, { file: undefined, files: await column<string>(db, paths) });
  }
  if (branch !== undefined && (await isUnknown({ branch }))) {
    const contexts = sql`select distinct m.context from memories m where ${matching(viewer, rest)}
      and lower(m.context) like ${`%"branch":"${holding(branch)}`} escape '!' limit ${MOST_CONTEXTS}`;
    const names = (await column<string>(db, contexts)).flatMap(
      (text) => stringOf(objectOf(tryJson(text)).branch) ?? [],
    );
    const branches = [...new Set(names)].filter((name) => name.toLowerCase().includes(branch.toLowerCase()));
    Object.assign(filter, { branch: undefined, branches: branches.slice(0, MOST_NAMES) });
  }
  return filter;
}

/** The next conversations of the same project to go on after this time. */
export function conversationsAfter(
  db: Db,
  viewer: Caller,
  { id, project }: { id: string; project: string | null },
  time: number,
  count: number,
): Promise<string[]> {
  const filter = { ...(project === null ? { global: true } : { project }), since: time + 1 };
  return column(
    db,
    sql`select conversation from (select m.conversation, m.time from memories m where ${matching(viewer, filter)}
      and m.conversation <> ${id} order by m.time limit ${count * MESSAGES_A_STEP}) later
      group by conversation order by min(time) limit ${count}`,
  );
}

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
  filter: RecapFilter,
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
      where ${matching(viewer, { ...filter, until })}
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
