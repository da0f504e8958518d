import { type Db, scalar } from "../db/database.ts";
import { joinSql, oneOf, raw, type Sql, sql } from "../db/sql.ts";
import type { Viewer } from "../records/visibility.ts";
import { fold } from "../text/fold.ts";
import { memoriesMatching } from "./filter.ts";
import type { Memory, MemoryFilter, MemoryHead, MemoryPatch } from "./memory.ts";

/** Every column of `memories m` but the text. Pass each row to `toHead`. */
export const HEAD_COLUMNS: Sql =
  raw(`m.num, m.id, m.kind, m.state, m.superseded_by as "supersededBy", m.origin, m.title,
  m.project, m.topic, m.category, m.agent, m.speaker, m.conversation, m.position, m.source, m.time,
  m.stored_at as "storedAt", m.tags, m.importance, m.pinned, m.private, m.context`);

type Encoded = { tags: string | null; context: string | null; pinned: number; private: number };
export type HeadRow<Rest = unknown> = Omit<MemoryHead, keyof Encoded> & Encoded & Rest;

/** In place, since copying each row is a tenth of a search. */
export function toHead<Rest>(row: HeadRow<Rest>): MemoryHead & Rest {
  const head = row as unknown as MemoryHead & Rest;
  head.tags = row.tags ? JSON.parse(row.tags) : [];
  head.context = row.context ? JSON.parse(row.context) : null;
  head.pinned = row.pinned === 1;
  head.private = row.private === 1;
  return head;
}

const ORDERS = {
  newest: "m.time desc, m.num desc",
  oldest: "m.time, m.num",
  stored: "m.num",
  important: "m.importance desc, m.time desc, m.num desc",
};

export interface Paging {
  order?: keyof typeof ORDERS;
  limit?: number;
  offset?: number;
  /** Only rows stored after this `num`: with the order `stored`, a walk that costs the same at any depth. */
  after?: number;
}

function selection(viewer: Viewer, filter: MemoryFilter, { order = "stored", limit, offset = 0, after }: Paging): Sql {
  return sql`from memories m where ${memoriesMatching(viewer, filter)}
    ${after === undefined ? sql`` : sql`and m.num > ${after}`} order by ${raw(ORDERS[order])}
    ${limit === undefined ? sql`` : sql`limit ${limit} offset ${offset}`}`;
}

export async function listHeads(
  db: Db,
  viewer: Viewer,
  filter: MemoryFilter,
  paging: Paging = {},
): Promise<MemoryHead[]> {
  return (await db.all<HeadRow>(sql`select ${HEAD_COLUMNS} ${selection(viewer, filter, paging)}`)).map(toHead);
}

export async function listMemories(
  db: Db,
  viewer: Viewer,
  filter: MemoryFilter,
  paging: Paging = {},
): Promise<Memory[]> {
  const query = sql`select ${HEAD_COLUMNS}, m.text ${selection(viewer, filter, paging)}`;
  return (await db.all<HeadRow<{ text: string }>>(query)).map(toHead);
}

export async function countMemories(db: Db, viewer: Viewer, filter: MemoryFilter): Promise<number> {
  return (await scalar<number>(db, sql`select count(*) from memories m where ${memoriesMatching(viewer, filter)}`))!;
}

/** Every version of these origins, whoever may see them. */
export async function versionsOf(db: Db, origins: string[]): Promise<MemoryHead[]> {
  if (origins.length === 0) return [];
  const query = sql`select ${HEAD_COLUMNS} from memories m where m.origin ${oneOf(origins)} order by m.num`;
  return (await db.all<HeadRow>(query)).map(toHead);
}

export async function predecessorsOf(db: Db, viewer: Viewer, id: string): Promise<MemoryHead[]> {
  const visible = memoriesMatching(viewer, { states: ["superseded"] });
  const query = sql`select ${HEAD_COLUMNS} from memories m where m.superseded_by = ${id} and ${visible} order by m.num`;
  return (await db.all<HeadRow>(query)).map(toHead);
}

export async function insertMemories(tx: Db, memories: Memory[]): Promise<void> {
  await tx.insert(
    "memories",
    memories.map((memory) => ({
      num: memory.num,
      id: memory.id,
      kind: memory.kind,
      state: memory.state,
      private: Number(memory.private),
      agent: memory.agent,
      project: memory.project,
      topic: memory.topic,
      category: memory.category,
      time: memory.time,
      stored_at: memory.storedAt,
      importance: memory.importance,
      pinned: Number(memory.pinned),
      superseded_by: memory.supersededBy,
      origin: memory.origin,
      speaker: memory.speaker,
      folded_speaker: memory.speaker && fold(memory.speaker),
      conversation: memory.conversation,
      position: memory.position,
      title: memory.title,
      source: memory.source,
      tags: memory.tags.length > 0 ? JSON.stringify(memory.tags) : null,
      context: memory.context && JSON.stringify(memory.context),
      text: memory.text,
    })),
  );
  await tx.insert(
    "tags",
    memories.flatMap(({ num, tags }) => tags.map((tag) => ({ tag, memory: num }))),
  );
}

export async function patchMemories(tx: Db, ids: string[], patch: MemoryPatch): Promise<void> {
  const assignments = Object.entries(patch).map(([field, value]) => {
    const name = raw(field === "supersededBy" ? "superseded_by" : field);
    return sql`${name} = ${typeof value === "object" && value !== null ? JSON.stringify(value) : value}`;
  });
  await tx.run(sql`update memories set ${joinSql(assignments, ", ")} where id ${oneOf(ids)}`);
}

export async function deleteMemories(tx: Db, memories: MemoryHead[]): Promise<void> {
  const nums = oneOf(memories.map((memory) => memory.num));
  await tx.run(sql`delete from passages where memory ${nums}`);
  await tx.run(sql`delete from tags where memory ${nums}`);
  await tx.run(sql`delete from memories where num ${nums}`);
  await tx.run(sql`delete from conversations where id ${oneOf(memories.flatMap((memory) => memory.conversation ?? []))}
    and not exists (select 1 from memories where conversation = conversations.id)`);
  await tx.run(
    sql`update memories set superseded_by = null where superseded_by ${oneOf(memories.map(({ id }) => id))}`,
  );
}
