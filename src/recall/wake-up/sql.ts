import type { Category } from "../../base/text/classify.ts";
import { NO_ENTRYS_WORDING } from "../../knowledge/library/sql.ts";
import { memoriesMatching } from "../../memory/memories/filter.ts";
import type { Db } from "../../store/db/database.ts";
import { allOf, joinSql, raw, type Sql, sql } from "../../store/db/sql.ts";
import type { Caller } from "../../store/runtime/caller.ts";

export interface Recollection {
  id: string;
  /** Only its start, as a memory may be long. */
  text: string;
  time: number;
  agent: string;
}

export type Choice = "pinned" | "critical" | "recent" | Category;

const CHARACTERS = 4_000;

// The conditions are spelt out, and not bound, so that each matches a partial index. Only notes are injected
// unpinned: documents and transcripts hold text that nobody chose to keep.
function clauses(choice: Choice): [condition: Sql, order: string] {
  if (choice === "pinned") return [sql`m.pinned = 1`, "m.importance desc, m.time desc"];
  if (choice === "critical") return [sql`m.kind = 'note' and m.importance >= 0.8`, "m.importance desc, m.time desc"];
  if (choice === "recent") return [sql`m.kind = 'note'`, "m.time desc"];
  return [sql`m.kind = 'note' and m.category = ${choice}`, "m.time desc"];
}

/** From one project and the global memories, or from the global ones alone. */
export function recollect(
  db: Db,
  viewer: Caller,
  project: string | undefined,
  choice: Choice,
  limit: number,
): Promise<Recollection[]> {
  const [condition, order] = clauses(choice);
  const scopes = project === undefined ? [{ global: true }] : [{ project }, { global: true }];
  const tail = sql`order by ${raw(order)}, m.num desc limit ${limit}`;
  const best = scopes.map(
    (scope) => sql`select num from (select m.num from memories m
      where ${allOf(condition, memoriesMatching(viewer, scope), choice !== "pinned" && NO_ENTRYS_WORDING)} ${tail}) as best`,
  );
  return db.all(sql`select m.id, substr(m.text, 1, ${raw(String(CHARACTERS))}) as text, m.time, m.agent from memories m
    where m.num in (${joinSql(best, " union all ")}) ${tail}`);
}
