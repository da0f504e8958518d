import { relative } from "node:path";
import { OCEAN, pathDigest } from "../../knowledge/vault/page.ts";
import { pageRows } from "../../knowledge/vault/page-sql.ts";
import { pageRecord } from "../../knowledge/vault/record.ts";
import { oceanOf, tidyFolder } from "../../knowledge/vault/vaults.ts";
import type { Db } from "../../store/db/database.ts";
import type { Dependent, RecordKind } from "../../store/records/kind.ts";
import { idOf, sourcesOf } from "../../store/records/kind.ts";
import { idDigest, purgeTimes } from "../../store/records/tombstones.ts";
import type { Session } from "./session.ts";
import {
  arrivedBySync,
  doubtParcels,
  findMarks,
  heldByTeam,
  hidingsIn,
  lastBatchesOf,
  listFolders,
  listMarks,
  removeMarks,
  saveMarks,
} from "./sql.ts";

// Tidying one's own store must not empty a teammate's. So hiding or purging several of their records reaches them only
// after a confirmation, and whoever loses a record is told.

/** Hidden one at a time, this many reach a team unasked. */
const MOST_UNASKED = 5;

export const HIDDEN_HERE = "unconfirmed";
export const PURGED_HERE = "unconfirmed purge";

export function keyOf({ type }: RecordKind, id: string): string {
  return `${type} ${id}`;
}

/** Those of these records that another store made. */
export async function othersAmong(db: Db, kind: RecordKind, ids: string[]): Promise<Set<string>> {
  if (!kind.list) return arrivedBySync(db, ids);
  const rows = await pageRows(db, { vault: OCEAN, paths: ids });
  const others = await arrivedBySync(
    db,
    rows.map(({ id }) => id),
  );
  return new Set(rows.flatMap(({ id, path }) => (others.has(id) ? path : [])));
}

/** The teammates' records that were hidden here and may now be sent, by their kind. */
export async function hiddenToSend(session: Session): Promise<[RecordKind, targets: string[]][]> {
  const { context, folder, kinds, isConfirmed } = session;
  const keys = await listMarks(context.db, folder, HIDDEN_HERE);
  if (!isConfirmed && keys.length > MOST_UNASKED) return [];
  const waiting: [RecordKind, string[]][] = [];
  for (const kind of kinds) {
    const ids = keys.flatMap((key) => (key.startsWith(keyOf(kind, "")) ? key.slice(keyOf(kind, "").length) : []));
    if (ids.length === 0) continue;
    const rows = kind.list && (await pageRows(context.db, { vault: OCEAN, paths: ids }));
    waiting.push([kind, rows ? rows.map(({ memory }) => memory) : ids]);
  }
  // What only followed its source into hiding does not make one deed into many.
  const targets = waiting.flatMap(([{ name }, ids]) => (name === "library" ? [] : ids));
  return isConfirmed || (await lastBatchesOf(context.db, targets)).length >= targets.length ? waiting : [];
}

/** The tombstones that may not reach the team yet. */
export async function heldPurges(session: Session): Promise<Set<string>> {
  const { context, folder, rows, isConfirmed } = session;
  const { db } = context;
  const marked = await listMarks(db, folder, PURGED_HERE);
  if (marked.length === 0) return new Set();
  const heard = await findMarks(db, folder, "purged", marked);
  await removeMarks(db, folder, PURGED_HERE, [...heard.keys()]);
  const weights = await findMarks(db, folder, PURGED_HERE, marked);
  if (!isConfirmed && [...weights.values()].filter(Boolean).length > 1) return new Set(weights.keys());
  await db.write(async (tx) => {
    await removeMarks(tx, folder, PURGED_HERE);
    await doubtParcels(tx, folder);
  });
  for (const row of rows.values()) row.clean = 0;
  return new Set();
}

/** Notes each teammate's record that is purged. A mark's time is 1 if it counts, and 0 for a version or what was derived. */
export const purgesOfTeammates: Dependent = {
  async onPurge({ config, batch }, tx, kind, records) {
    // A restore only repeats the purges that were made before it.
    const teams =
      batch.operation === "restore" ? [] : (await listFolders(tx)).filter(({ project }) => project !== null);
    if (teams.length === 0) return undefined;
    const others = await arrivedBySync(
      tx,
      records.map((record) => idOf(kind, record)),
    );
    const theirs = records.filter((record) => others.has(idOf(kind, record)));
    const rows = theirs.filter((record) => record.kind !== "page");
    const paths = theirs.flatMap((record) =>
      record.kind === "page" ? tidyFolder(relative(oceanOf(config).root, record.source as string)) : [],
    );
    const gone = await purgeTimes(tx, paths.map(pathDigest));
    for (const folder of teams) {
      const ids = rows.map((record) => idOf(kind, record));
      const held = await heldByTeam(tx, folder, kind, ids);
      const marks = rows.flatMap((record, at) => {
        const isDerived = kind.name === "library" || record.kind === "reflection" || sourcesOf(kind, record).length > 0;
        return held.has(ids[at]!)
          ? { digest: idDigest(ids[at]!), time: Number(record.state === "active" && !isDerived) }
          : [];
      });
      for (const path of await heldByTeam(tx, folder, pageRecord, paths))
        if (gone.has(pathDigest(path))) marks.push({ digest: pathDigest(path), time: 1 });
      await saveMarks(tx, folder, PURGED_HERE, marks);
    }
    return undefined;
  },
};

/** Remembers a sync that hid records which were made here, so that `status` can say so and name the undo. */
export async function noteHidden({ context: { db, batch, now }, folder }: Session): Promise<void> {
  if ((await hidingsIn(db, batch.id)) > 0)
    await saveMarks(db, folder, "hid", [{ digest: batch.id, time: Math.round(now()) }]);
}
