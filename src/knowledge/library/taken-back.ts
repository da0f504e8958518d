import { groupBy } from "../../base/group-by.ts";
import { sentencesOf } from "../../base/text/sentences.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import { STILL_OVERRULES } from "../facts/drawn.ts";

/** What these messages and notes say that has since been reversed, reworded or dropped, by the memory's id. */
export async function takenBack(db: Db, memories: string[]): Promise<Map<string, string[]>> {
  if (memories.length === 0) return new Map();
  const rows = await db.all<{ memory: string; text: string; start: number | null; length: number }>(
    sql`select c.memory, e.text, null as start, 0 as length from citations c cross join library_entries e
      where c.memory ${oneOf(memories)} and e.id = c.derived and e.state in ('superseded', 'removed')
        and e.tier <> 'principles'
      union all select o.note, n.text, o.start, o.length from overruled_notes o cross join memories n
      where o.note ${oneOf(memories)} and n.id = o.note and ${STILL_OVERRULES}`,
  );
  const said = ({ text, start, length }: (typeof rows)[number]): string =>
    start === null ? text : text.slice(start, start + length);
  return new Map([...groupBy(rows, ({ memory }) => memory)].map(([memory, own]) => [memory, own.map(said)]));
}

/** A text without the sentences that hold these words. Where they are not its own, as a model's are not, none of it is safe. */
export function withoutTakenBack(text: string, taken: string[] = []): string {
  if (taken.length === 0) return text;
  const bare = (words: string): string => words.replace(/[\s*]+/g, "");
  const sentences = sentencesOf(text);
  const holds = (sentence: string, words: string): boolean =>
    bare(sentence).includes(bare(words)) || bare(words).includes(bare(sentence));
  if (!taken.every((words) => bare(text).includes(bare(words)))) return "";
  return sentences.filter((sentence) => !taken.some((words) => holds(sentence, words))).join(" ");
}
