import { allocate } from "../../store/db/counters.ts";
import type { Db } from "../../store/db/database.ts";
import { scalar } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import type { Tombstone } from "../../store/records/tombstones.ts";
import { allTombstones, saveTombstones } from "../../store/records/tombstones.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { createContext } from "../../store/runtime/context.ts";

const OWED = "purges owed";

/** For the transaction that puts an older store in place: it keeps today's tombstones, and owes their purges. */
export async function owePurges(tx: Db, tombstones: Tombstone[]): Promise<void> {
  await saveTombstones(tx, tombstones);
  if (tombstones.length > 0) await allocate(tx, OWED, 1);
}

/** Purges again what a restore brought back. If that restore was cut short, the next process to open the store does it. */
export async function settlePurges(runtime: Runtime): Promise<void> {
  if (!(await scalar(runtime.db, sql`select value from counters where name = ${OWED}`))) return;
  const { entombedIds, eraseRecords, finishPurge } = await import("../../store/records/purge.ts");
  const context = createContext(
    runtime,
    { agent: "restore", access: "owner", connection: "restore", place: {} },
    "restore",
  );
  await eraseRecords(context, await entombedIds(context, await allTombstones(runtime.db)), false);
  await finishPurge(context);
  await runtime.db.run(sql`delete from counters where name = ${OWED}`);
}
