import { cue, plain } from "../../base/text/cues.ts";
import { oneLine } from "../../base/text/inert.ts";
import { shorten } from "../../base/text/shorten.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import { type Context, defineService } from "../../store/runtime/context.ts";

/** Whoever takes work back says so first. */
const OPENING = 300;
const QUOTE_TOKENS = 30;
const MOST_REMEMBERED = 10_000;

const WORK = "修改|改动|更改|变更|改的";
const UNDONE = "回滚|回退|还原|撤销|复原|revert";
const REVERTED = cue(
  [
    String.raw`(?:(?:i|we)(?:'ve| have| just)* |^)(?:reverted|rolled back|undid|undone|discarded|thrown away|threw away) (?:everything|(?:all (?:of )?)?(?:your|my|the|these|those|all) (?:\w+ ){0,2}(?:changes|work|edits|implementation))`,
    "(?:all|the|your|my) (?:changes|edits) (?:were|have been|are now) (?:reverted|rolled back|undone)",
  ].join("|"),
  `已[^。,?\\n]{0,6}(?:${UNDONE})[^。,?\\n]{0,8}(?:${WORK})|(?:${UNDONE})了[^。,?\\n]{0,8}(?:${WORK})`,
  `(?:${WORK})[^。,?\\n]{0,6}(?:${UNDONE}) ?掉?了(?!吗)`,
  "(?:変更|修正)[をは][^。\\n]{0,8}(?:戻し|取り消し|破棄し)(?:まし)?た(?![かいら])",
  "(?:변경|수정)[^.\\n]{0,12}(?:되돌렸|롤백했|원복했)",
);

/** For each conversation: how far it was read, and the ids of its messages that take work back. */
const readSoFar = defineService(() => new Map<string, { num: number; ids: string[] }>());

async function revertingIds(context: Context, conversations: string[]): Promise<string[]> {
  const known = readSoFar(context);
  if (known.size > MOST_REMEMBERED) known.clear();
  const ids: string[] = [];
  for (const conversation of conversations) {
    const { num, ids: found } = known.get(conversation) ?? { num: -1, ids: [] };
    const rows = await context.db.all<{ id: string; num: number; opening: string }>(
      sql`select id, num, substr(text, 1, cast(${OPENING} as integer)) as opening from memories
        where num in (select num from memories where conversation = ${conversation} and position is not null and num > ${num})
          and speaker ${oneOf(["user", "assistant"])} order by num`,
    );
    const all = [...found, ...rows.flatMap(({ id, opening }) => (REVERTED.test(plain(opening)) ? id : []))];
    known.set(conversation, { num: rows.at(-1)?.num ?? num, ids: all });
    ids.push(...all);
  }
  return ids;
}

interface Said {
  id: string;
  conversation?: string | null;
  time: number;
}

/** For each of these after which someone said, in its conversation, that the work was reverted: those words. */
export async function revertsAfter(context: Context, said: Said[]): Promise<Map<string, { id: string; text: string }>> {
  const ids = await revertingIds(context, [...new Set(said.flatMap(({ conversation }) => conversation ?? []))]);
  const reverts = ids.length > 0 ? await listMemories(context.db, context.caller, { ids }, { order: "oldest" }) : [];
  return new Map(
    said.flatMap(({ id, conversation, time }) => {
      const revert = reverts.find((one) => one.conversation === conversation && one.id !== id && one.time > time);
      return revert
        ? [[id, { id: revert.id, text: shorten(oneLine(revert.text.slice(0, OPENING)), QUOTE_TOKENS) }] as const]
        : [];
    }),
  );
}
