import { setImmediate as yieldToOthers } from "node:timers/promises";
import { inChunks } from "../../base/group-by.ts";
import { column } from "../db/database.ts";
import type { Sql } from "../db/sql.ts";
import { allOf, joinSql, oneOf, raw, sql } from "../db/sql.ts";
import type { Batch, Context } from "../runtime/context.ts";
import type { AfterPurge, Catalogue, Fields, RecordKind } from "./kind.ts";
import { catalogueOf, idOf } from "./kind.ts";
import { blankChanges, logChanges } from "./log.ts";
import { columnOf, deleteRecords, findRecords } from "./rows.ts";
import type { Tombstone } from "./tombstones.ts";
import { digestsOf, idDigest, newsAmong, purgeTimes, saveTombstones } from "./tombstones.ts";
import { EVERYTHING } from "./visibility.ts";

const RECORDS_A_STEP = 500;
const IDS_A_LOOKUP = 5_000;

/** A kind that has an id of its own and holds users' text. */
export function isPurgeable({ isLogged, merge, columns }: RecordKind): boolean {
  return isLogged && !merge && columns.some(({ isText }) => isText);
}

/** For a tombstone. Another store's purge has its time in that store's tombstone, which follows. */
export function purgeTime({ isRelayed, time }: Batch): number {
  return isRelayed ? 0 : time;
}

function restsOn(kind: RecordKind, ids: string[]): Sql | undefined {
  const sources = kind.columns.filter(({ isSource }) => isSource);
  return sources.length > 0
    ? joinSql(
        sources.map(({ column }) => sql`${raw(column)} ${oneOf(ids)}`),
        " or ",
      )
    : undefined;
}

/** One purge, with all that it leads to. What derives from a record goes first, so a run that is cut short can be repeated. */
class Purge {
  readonly ids = new Set<string>();
  readonly afterwards = new Set<AfterPurge>();
  readonly #context: Context;
  readonly #catalogue: Catalogue;

  constructor(context: Context, catalogue: Catalogue) {
    this.#context = context;
    this.#catalogue = catalogue;
  }

  /** Returns how many of these, and of their versions, there were. */
  async take(ids: string[], withVersions = true): Promise<number> {
    const { db } = this.#context;
    let count = 0;
    for (const kind of ids.length > 0 ? this.#catalogue.kinds.filter(isPurgeable) : []) {
      const found = await findRecords<Fields>(db, kind, EVERYTHING, ids, "heads");
      const versions = withVersions && found.length > 0 ? await kind.versions?.(db, found) : [];
      const fresh = [...found.map((record) => idOf(kind, record)), ...(versions ?? [])].filter(
        (id) => !this.ids.has(id) && this.ids.add(id),
      );
      for (const some of inChunks(fresh, RECORDS_A_STEP)) await this.#erase(kind, some);
      count += fresh.length;
    }
    return count;
  }

  async #erase(kind: RecordKind, ids: string[]): Promise<void> {
    const [context, { kinds, dependents }] = [this.#context, this.#catalogue];
    const { db, batch } = context;
    const records = await findRecords<Fields>(db, kind, EVERYTHING, ids);
    for (const dependent of dependents) await this.take((await dependent.beforePurge?.(context, kind, records)) ?? []);
    for (const other of kinds) {
      const derived = other.isLogged && restsOn(other, ids);
      if (derived)
        await this.take(
          await column(db, sql`select ${columnOf(other, other.key[0]!)} from ${raw(other.table)} where ${derived}`),
        );
    }
    await db.write(async (tx) => {
      for (const dependent of dependents) {
        const later = await dependent.onPurge?.(context, tx, kind, records);
        if (later) this.afterwards.add(later);
      }
      for (const other of kinds) {
        const derived = !other.isLogged && restsOn(other, ids);
        if (derived) await tx.run(sql`delete from ${raw(other.table)} where ${derived}`);
      }
      await deleteRecords(tx, kind, ids);
      await saveTombstones(
        tx,
        records.flatMap((record) =>
          digestsOf(kind, record).map((digest) => ({ digest, time: purgeTime(batch), of: record })),
        ),
      );
      await blankChanges(tx, ids);
      await logChanges(
        tx,
        batch,
        ids.map((target) => ({ kind: kind.name, target, action: "purge" })),
      );
    });
  }
}

export interface Purged {
  purged: number;
  /** False when the bytes may still be in the engine's own files. */
  scrubbed: boolean;
  /** The files in the backups folder that could not be cleaned. */
  backups: string[];
}

/** The first half of a purge. Returns how many of these records, and of their versions, there were. */
export async function eraseRecords(context: Context, ids: string[], withVersions = true): Promise<number> {
  const purge = new Purge(context, await catalogueOf(context));
  const purged = await purge.take(ids, withVersions);
  for (const finish of purge.afterwards) await finish(context, [...purge.ids]);
  return purged;
}

/** The second half, once every tombstone is saved: it reaches the copies outside the tables, and the file's bytes. */
export async function finishPurge(context: Context): Promise<Omit<Purged, "purged">> {
  const backups: string[] = [];
  for (const dependent of (await catalogueOf(context)).dependents)
    backups.push(...((await dependent.afterPurge?.(context)) ?? []));
  await context.db.reclaim();
  return { backups, scrubbed: await context.db.scrub() };
}

/** Removes records of any kind for good, with their other versions and all that derives from them. */
export async function purgeRecords(context: Context, ids: string[], withVersions = true): Promise<Purged> {
  const purged = await eraseRecords(context, ids, withVersions);
  return { purged, ...(purged > 0 ? await finishPurge(context) : { scrubbed: true, backups: [] }) };
}

/** A digest cannot be looked up, so every id is hashed. */
async function entombedRows({ db, batch }: Context, kind: RecordKind, tombstones: Tombstone[]): Promise<string[]> {
  const [digests, key, found] = [
    new Set(tombstones.map(({ digest }) => digest)),
    columnOf(kind, kind.key[0]!),
    [] as string[],
  ];
  const travels = allOf(batch.isRelayed && kind.staysHere && sql`not (${kind.staysHere})`);
  for (let after = ""; ; await yieldToOthers()) {
    const ids = await column<string>(
      db,
      sql`select ${key} from ${raw(kind.table)} t where ${key} > ${after} and ${travels} order by ${key} limit ${IDS_A_LOOKUP}`,
    );
    if (ids.length === 0) return found;
    found.push(...ids.filter((id) => digests.has(idDigest(id))));
    after = ids.at(-1)!;
  }
}

/** The records here that these tombstones name. */
export async function entombedIds(context: Context, tombstones: Tombstone[]): Promise<string[]> {
  if (tombstones.length === 0) return [];
  const { kinds, dependents } = await catalogueOf(context);
  let ids: string[] = [];
  for (const kind of kinds.filter(isPurgeable)) ids = ids.concat(await entombedRows(context, kind, tombstones));
  for (const dependent of dependents) ids = ids.concat((await dependent.entombed?.(context, tombstones)) ?? []);
  return ids;
}

export function relaying(context: Context): Context {
  return { ...context, batch: { ...context.batch, isRelayed: true } };
}

/** Purges here what another store's tombstones name, and keeps them. */
export async function applyTombstones(
  context: Context,
  tombstones: Tombstone[],
  dryRun: boolean,
): Promise<{ added: number; unchanged: number; purged: number }> {
  const known = await purgeTimes(
    context.db,
    tombstones.map(({ digest }) => digest),
  );
  const fresh = await newsAmong(context.db, tombstones);
  const ids = await entombedIds(relaying(context), fresh);
  if (!dryRun && fresh.length > 0) {
    // A version that was stored after the purge has no tombstone, and stays.
    await eraseRecords(relaying(context), ids, false);
    // Only now, so that an interrupted import finds the rest the next time.
    await saveTombstones(context.db, fresh);
    await finishPurge(relaying(context));
  }
  const added = fresh.filter(({ digest }) => !known.has(digest)).length;
  return { added, unchanged: tombstones.length - added, purged: new Set(ids).size };
}
