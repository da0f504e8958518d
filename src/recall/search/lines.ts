import type { MemoryHead } from "../../memory/memories/memory.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import type { Excerpt } from "./excerpts.ts";

/** These are stored as the text that a reader drew from them, whose lines are not the file's. */
const CONVERTED = /\.(?:pdf|docx|pptx|xlsx|xlsm|x?html?|epub|csv|tsv|ipynb|zip|eml|mbox)$/i;

function isTextFile({ kind, source }: MemoryHead): boolean {
  return kind === "document" && source !== null && !CONVERTED.test(source);
}

function linesBefore(text: string, end: number): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count += 1;
  return count;
}

/** The line at which each excerpt of a mined text file starts. Only those past a file's first passage cost a query. */
export async function linesOf(db: Db, excerpts: Excerpt[]): Promise<Map<Excerpt, number>> {
  const inFiles = excerpts.filter(({ hit }) => isTextFile(hit.passage.memory));
  const later = inFiles.filter(({ hit }) => hit.passage.start > 0);
  const furthest = Math.max(0, ...later.map(({ start }) => start));
  const rows =
    later.length === 0
      ? []
      : await db.all<{ num: number; opening: string }>(
          sql`select num, substr(text, 1, cast(${furthest} as integer)) as opening from memories
            where num ${oneOf(later.map(({ hit }) => hit.passage.memory.num))}`,
        );
  const openings = new Map(rows.map(({ num, opening }) => [num, opening]));
  return new Map(
    inFiles.map((excerpt) => {
      const { memory, text, start } = excerpt.hit.passage;
      return [excerpt, 1 + linesBefore(start === 0 ? text : (openings.get(memory.num) ?? ""), excerpt.start)];
    }),
  );
}
