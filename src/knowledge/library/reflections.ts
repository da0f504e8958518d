import { listHeads } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { column, type Db } from "../../store/db/database.ts";
import { allOf, oneOf, sql } from "../../store/db/sql.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendEach } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";

/** Those that quote a memory which has since been hidden or replaced, or isolated from them. `sources` narrows the look. */
export async function withdrawStaleReflections(context: Context, tx: Db, sources?: string[]): Promise<void> {
  const ids = await column<string>(
    tx,
    sql`select distinct r.id from citations c cross join memories r cross join memories m
      where ${allOf(sources && sql`c.memory ${oneOf(sources)}`)}
        and r.id = c.derived and r.kind = 'reflection' and r.state = 'active' and m.id = c.memory
        and (m.state <> 'active'
          or m.project <> coalesce(r.project, '') and m.project in (select name from projects where isolated = 1))`,
  );
  if (ids.length === 0) return;
  const stale = await listHeads(tx, EVERYTHING, { ids });
  await amendEach(context, tx, memoryTable, stale, "withdraw", { state: "withdrawn" });
}
