import { oneLine } from "../../base/text/inert.ts";
import { shorten } from "../../base/text/shorten.ts";
import { SYSTEM } from "../../outside/sources/records.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import { updateRecords } from "../../store/records/rows.ts";
import { visibleTo } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { conversationTitles } from "./conversations.ts";
import { passageNumsOf } from "./passages.ts";
import { rebuildStale } from "./reindex.ts";
import { memoryTable } from "./table.ts";

/** A conversation is found by its title through a message that bears it. One that was named later has none yet. */
export async function labelWithTitles(context: Context, conversations: string[]): Promise<void> {
  if (conversations.length === 0) return;
  const standing = sql`from memories where conversation = c.id and kind = 'message' and state = 'active'`;
  const unlabelled = await context.db.all<{ id: string; num: number; title: string }>(
    sql`select m.id, m.num, c.title from conversations c cross join memories m
      where c.id ${oneOf(conversations)} and c.title is not null and not exists (select 1 ${standing} and title = c.title)
        and m.num = (select num ${standing} order by position limit 1)`,
  );
  if (unlabelled.length === 0) return;
  await context.db.write(async (tx) => {
    for (const { id, title } of unlabelled) await updateRecords(tx, memoryTable, [id], { title });
  });
  await rebuildStale(context, await passageNumsOf(context.db, unlabelled));
}

const NAME_TOKENS = 24;

/** What to call each conversation in a list: its title, or else the opening of its first message that the caller may see. */
export async function conversationNames({ db, caller }: Context, ids: string[]): Promise<Map<string, string | null>> {
  const names = await conversationTitles(db, ids);
  const untitled = ids.filter((id) => !names.get(id));
  if (untitled.length === 0) return names;
  const openings = await db.all<{ id: string; text: string | null }>(sql`select c.id,
      (select substr(m.text, 1, 400) from memories m where m.conversation = c.id and m.position is not null
        and m.state = 'active' and m.speaker <> ${SYSTEM} and ${visibleTo(caller, "m", true)}
        and coalesce(m.context, '') not like '%"proposal":true%' order by m.time, m.position limit 1) as text
    from conversations c where c.id ${oneOf(untitled)}`);
  for (const { id, text } of openings) names.set(id, text && shorten(oneLine(text), NAME_TOKENS));
  return names;
}
