import type { ProgressListener } from "../../base/progress.ts";
import { dropPgvector } from "../../memory/vectors/pgvector.ts";
import { restamp } from "../../memory/vectors/sql.ts";
import type { Table } from "../../store/db/copy.ts";
import { copyTables } from "../../store/db/copy.ts";
import { allocate } from "../../store/db/counters.ts";
import type { Db } from "../../store/db/database.ts";

/** `copyTables` into a store that other processes may have open: their caches must see that it is another now. */
export async function replaceStore(from: Db, tx: Db, tables: Table[], progress: ProgressListener): Promise<number> {
  const versions = { restores: await allocate(tx, "restores", 1), merges: await allocate(tx, "merges", 1) };
  await dropPgvector(tx);
  const rows = await copyTables(from, tx, tables, progress);
  for (const [name, version] of Object.entries(versions)) await allocate(tx, name, version);
  await restamp(tx);
  return rows;
}
