import type { Category } from "../../base/text/classify.ts";
import type { Db } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import { KEPT_COUNTS } from "./counts.ts";
import { memoriesMatching } from "./filter.ts";
import type { MemoryFilter } from "./memory.ts";

export interface Shelf {
  project: string | null;
  topic: string;
  category: Category;
  count: number;
  latest: number;
}

/** How many memories each topic of each project holds in each category, the largest first. */
export function shelves(db: Db, viewer: Viewer): Promise<Shelf[]> {
  return db.all(sql`select m.project, m.topic, m.category, ${KEPT_COUNTS.count} as count, max(m.time) as latest
    from ${KEPT_COUNTS.table} where ${memoriesMatching(viewer, { withoutSteps: true })}
    group by m.project, m.topic, m.category order by 4 desc, 1 nulls first, 2, 3`);
}

export async function idsWithText(db: Db, viewer: Viewer, filter: MemoryFilter, text: string): Promise<string[]> {
  const query = sql`select m.id from memories m where ${memoriesMatching(viewer, filter)} and m.text = ${text}`;
  return (await db.all<{ id: string }>(query)).map(({ id }) => id);
}
