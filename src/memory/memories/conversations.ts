import { derivedId } from "../../base/ids.ts";
import { fold } from "../../base/text/fold.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import type { Conversation } from "./memory.ts";

/** The conversation that a program names by `chat`. A private one has its agent as `owner`. */
export function chatId(project: string | null | undefined, owner: string, chat: string): string {
  return derivedId("c", project, owner, chat);
}

/** A later title replaces an earlier one; no title never does. */
export async function saveConversations(tx: Db, conversations: Conversation[]): Promise<void> {
  const latest = new Map<string, string | null>();
  for (const { id, title } of conversations) latest.set(id, title ?? latest.get(id) ?? null);
  await tx.insert(
    "conversations",
    [...latest].map(([id, title]) => ({ id, title, folded_title: title && fold(title) })),
    sql`on conflict (id) do update set title = excluded.title, folded_title = excluded.folded_title
      where excluded.title is not null`,
  );
}

export async function conversationTitles(db: Db, ids: string[]): Promise<Map<string, string | null>> {
  if (ids.length === 0) return new Map();
  const rows = await db.all<Conversation>(sql`select id, title from conversations where id ${oneOf(ids)}`);
  return new Map(rows.map(({ id, title }) => [id, title]));
}

export async function lastPositions(db: Db, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const rows = await db.all<{ id: string; position: number | null }>(
    sql`select id, (select max(position) from memories where conversation = conversations.id) as position
      from conversations where id ${oneOf(ids)}`,
  );
  return new Map(rows.map(({ id, position }) => [id, position ?? -1]));
}

/** What a purged title leaves, so that reading the conversation again does not bring it back. */
export function titleDigest(conversation: string, title: string): string {
  return derivedId("", "title", conversation, title);
}
