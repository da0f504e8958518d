import type { Db } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import { memoriesMatching } from "./filter.ts";
import type { MemoryFilter } from "./memory.ts";

const PAGE = 5_000;

export interface StoredContext {
  id: string;
  time: number;
  context: Record<string, unknown>;
}

/** The recorded contexts of the memories that pass the filter. The engines' JSON functions differ, so callers match. */
export async function* contextsOf(db: Db, viewer: Viewer, filter: MemoryFilter): AsyncGenerator<StoredContext[]> {
  for (let after = 0; ; ) {
    const rows = await db.all<{ num: number; id: string; time: number; context: string }>(
      sql`select m.num, m.id, m.time, m.context from memories m
        where m.num > ${after} and m.context is not null and ${memoriesMatching(viewer, filter)} order by m.num limit ${PAGE}`,
    );
    yield rows.map(({ id, time, context }) => ({ id, time, context: JSON.parse(context) }));
    if (rows.length < PAGE) return;
    after = rows.at(-1)!.num;
  }
}
