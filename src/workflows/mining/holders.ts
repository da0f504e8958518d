import { groupBy } from "../../base/group-by.ts";
import { ANY_STATE, type MemoryHead } from "../../memory/memories/memory.ts";
import { HEAD_COLUMNS, type HeadRow, listHeads, toHead, versionsOf } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { column, type Db } from "../../store/db/database.ts";
import { oneOf, type Sql, sql } from "../../store/db/sql.ts";
import type { Dependent } from "../../store/records/kind.ts";
import { EVERYTHING, type Viewer, visibleTo } from "../../store/records/visibility.ts";
import { amendEach } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { STORES_OWN } from "./machine.ts";

// One path may name another file on each machine. So a store notes which machines' files have held each version, and
// a miner replaces and prunes only its own. The notes stay in this store; what sync brought is another machine's.

/** Where a memory `m` was read: `here`, `elsewhere`, or `imported` when only an export is known to have held it. */
function provenance(db: Db, machine: string): Sql {
  // A store that moved to PostgreSQL no longer knows which machine it lay on.
  const machines = db.engine === "sqlite" ? [machine] : [machine, STORES_OWN];
  return sql`case when exists (select 1 from file_holders where memory = m.id and machine ${oneOf(machines)}) then 'here'
    when exists (select 1 from file_holders where memory = m.id) then 'elsewhere'
    else coalesce((select case when c.merged_clocks is null then 'here' when b.operation = 'sync' then 'elsewhere' else 'imported' end
      from changes c cross join batches b where c.target = m.id and c.action = 'add' and b.id = c.batch limit 1), 'here') end`;
}

/** Of the versions of these documents and conversations, the ids of those that this machine's files never held. */
export async function othersVersions(
  db: Db,
  machine: string,
  by: "origin" | "conversation",
  keys: string[],
): Promise<Set<string>> {
  if (keys.length === 0) return new Set();
  const key = by === "origin" ? sql`m.origin` : sql`m.conversation`;
  const rows = await db.all<{ id: string; file: string; state: string; place: string }>(
    sql`select m.id, ${key} as file, m.state, ${provenance(db, machine)} as place from memories m where ${key} ${oneOf(keys)}`,
  );
  const others = [...groupBy(rows, ({ file }) => file).values()].flatMap((versions) => {
    // With no version current, the one that this file holds may come back, whoever had replaced it.
    if (!versions.some(({ state }) => state === "active")) return [];
    // Someone who moved their store by an export goes on editing the same files.
    const own = versions.some(({ place }) => place === "here") ? "here" : "imported";
    return versions.filter(({ place }) => place !== own);
  });
  return new Set(others.map(({ id }) => id));
}

export function hold(tx: Db, machine: string, ids: string[]): Promise<void> {
  const rows = [...new Set(ids)].map((memory) => ({ memory, machine }));
  return tx.insert("file_holders", rows, sql`on conflict (memory, machine) do nothing`);
}

function minedHere(db: Db, viewer: Viewer, machine: string): Sql {
  return sql`m.kind = 'document' and m.state = 'active' and ${visibleTo(viewer, "m")} and ${provenance(db, machine)} = 'here'`;
}

/** The files under a folder whose current documents this machine mined. */
export function sourcesUnder(db: Db, viewer: Viewer, machine: string, prefix: string): Promise<string[]> {
  return column(
    db,
    sql`select distinct m.source from memories m where m.source >= ${prefix} and m.source < ${`${prefix}\u{10ffff}`}
      and m.origin is not null and ${minedHere(db, viewer, machine)}`,
  );
}

/** Withdraws this machine's documents of these files, but for those that another machine holds too. Returns how many. */
export async function release(context: Context, tx: Db, machine: string, sources: string[]): Promise<number> {
  if (sources.length === 0) return 0;
  const rows = await tx.all<HeadRow>(
    sql`select ${HEAD_COLUMNS} from memories m where m.source ${oneOf(sources)} and ${minedHere(tx, context.caller, machine)}`,
  );
  const heads = rows.map(toHead);
  const ids = oneOf(heads.map(({ id }) => id));
  const own = oneOf(tx.engine === "sqlite" ? [machine] : [machine, STORES_OWN]);
  await tx.run(sql`delete from file_holders where memory ${ids} and machine ${own}`);
  const held = new Set(await column(tx, sql`select memory from file_holders where memory ${ids}`));
  const gone = heads.filter(({ id }) => !held.has(id));
  return amendEach(context, tx, memoryTable, gone, "withdraw", { state: "withdrawn" });
}

async function drop(tx: Db, ids: string[]): Promise<void> {
  if (ids.length > 0) await tx.run(sql`delete from file_holders where memory ${oneOf(ids)}`);
}

/** Two machines that each changed their file to the other's text leave versions that name each other as successors. */
function inCircles(versions: MemoryHead[]): MemoryHead[] {
  const byId = new Map(versions.filter(({ state }) => state === "superseded").map((head) => [head.id, head]));
  return [...byId.values()].filter((first) => {
    const seen = new Set<MemoryHead>();
    let at = byId.get(first.supersededBy ?? "");
    for (; at && at !== first && !seen.has(at); at = byId.get(at.supersededBy ?? "")) seen.add(at);
    return at === first;
  });
}

/** Keeps another store's tidying from taking a document that a file here still holds. */
export const holdersOfFiles: Dependent = {
  async onChange(context, tx, kind, amendments) {
    const changed = kind.name === "memory" ? amendments.filter(({ record }) => record.kind === "document") : [];
    const idsOf = (state: string, isMerged: boolean): string[] =>
      changed.flatMap(({ record, patch, action }) =>
        patch.state === state && (action === "import") === isMerged ? (record.id as string) : [],
      );
    await drop(tx, idsOf("withdrawn", false));
    const [withdrawn, superseded] = [idsOf("withdrawn", true), idsOf("superseded", true)];
    if (withdrawn.length + superseded.length === 0) return;
    const wereCurrent = changed.flatMap(({ record }) => (record.state === "active" ? (record.id as string) : []));
    const held = await column<string>(
      tx,
      sql`select m.id from memories m where m.id ${oneOf(withdrawn)} and m.id ${oneOf(wereCurrent)}
        and exists (select 1 from file_holders where memory = m.id)`,
    );
    const origins = changed.flatMap(({ record, patch }) => (patch.state === "superseded" && record.origin) || []);
    const standing = [
      ...(await listHeads(tx, EVERYTHING, { ids: held, states: ANY_STATE })),
      ...inCircles(await versionsOf(tx, origins as string[])),
    ];
    await amendEach(context, tx, memoryTable, standing, "restore", { state: "active", supersededBy: null });
  },
  async onPurge(_context, tx, kind, records) {
    await drop(tx, kind.name === "memory" ? records.map(({ id }) => id as string) : []);
    return undefined;
  },
};
