import { column, type Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendEach } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { listHeads } from "./sql.ts";
import { memoryTable } from "./table.ts";

/**
 * The ids of active notes that have the same text, project, tags and audience, oldest first in each group.
 * Those with versions, those that the library rests on and those that an undo brought back are left as they are.
 */
export async function duplicateNotes(db: Db): Promise<string[][]> {
  const alike = sql`partition by text, project, tags, case when private = 1 then agent else '' end`;
  const rows = await db.all<{ id: string; first: number }>(
    sql`select id, earliest as "first" from (select id, time, num, min(num) over (${alike}) as earliest,
        count(*) over (${alike}) as copies
      from memories where kind = 'note' and state = 'active' and origin is null
        and id not in (select memory from citations where basis = 1 and derived like 'l%')
        and not exists (select 1 from changes where target = memories.id and action = 'undo')) notes
      where copies > 1 order by earliest, time, num`,
  );
  const groups = new Map<number, string[]>();
  for (const { id, first } of rows) if (!groups.get(first)?.push(id)) groups.set(first, [id]);
  return [...groups.values()];
}

/** Notes that were merged into a copy which has since been undone, and so have nothing that stands for them. */
export function strandedCopies(db: Db): Promise<string[]> {
  return column(
    db,
    sql`select m.id from memories m cross join memories kept
      where m.superseded_by is not null and m.state = 'superseded' and m.kind = 'note' and kept.id = m.superseded_by
        and kept.state = 'withdrawn' and kept.text = m.text`,
  );
}

/** The notes that these were merged into, at any remove. */
export async function keepersOf(db: Db, ids: string[]): Promise<string[]> {
  const keepers = await column<string>(
    db,
    sql`select kept.id from memories m cross join memories kept
      where m.id ${oneOf(ids)} and kept.id = m.superseded_by and m.kind = 'note' and m.text = kept.text`,
  );
  return keepers.length > 0 ? [...keepers, ...(await keepersOf(db, keepers))] : [];
}

/** Undoing the note that was kept of several identical ones must not hide the others. */
export async function restoreStranded(context: Context, tx: Db): Promise<void> {
  const heads = await listHeads(tx, EVERYTHING, { ids: await strandedCopies(tx), states: ["superseded"] });
  const patch = { state: "active", supersededBy: null } as const;
  await amendEach(context, tx, memoryTable, heads, "restore", patch);
}
