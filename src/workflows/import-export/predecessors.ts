import type { Db } from "../../store/db/database.ts";
import { oneOf, raw, sql } from "../../store/db/sql.ts";
import type { RecordKind } from "../../store/records/kind.ts";

/** For each of these records that replaced any, the ids of all that came before it. */
export async function predecessorsOf(db: Db, kind: RecordKind, ids: string[]): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  if (ids.length === 0 || !("supersededBy" in kind.fields)) return found;
  const table = raw(kind.table);
  const rows = await db.all<{ id: string; heir: string }>(sql`with recursive earlier (id, heir) as (
      select id, superseded_by from ${table} where superseded_by ${oneOf(ids)}
      union select t.id, earlier.heir from earlier cross join ${table} t where t.superseded_by = earlier.id)
    select id, heir from earlier order by id`);
  for (const { id, heir } of rows) if (!found.get(heir)?.push(id)) found.set(heir, [id]);
  return found;
}
