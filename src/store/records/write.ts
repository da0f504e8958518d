import { groupBy, inChunks } from "../../base/group-by.ts";
import type { Db } from "../db/database.ts";
import type { Batch, Context } from "../runtime/context.ts";
import type { Clocks } from "./clock.ts";
import { NEVER_SET } from "./clock.ts";
import type { Fields, RecordKind } from "./kind.ts";
import { catalogueOf, idOf } from "./kind.ts";
import type { Change } from "./log.ts";
import { logChanges } from "./log.ts";
import { findRecords, insertRecords, updateRecords } from "./rows.ts";
import { EVERYTHING } from "./visibility.ts";

export const RECORDS_A_TRANSACTION = 2_000;

export interface Amendment<Stored = Fields> {
  /** As it is in this transaction. Its key and the fields of the patch are enough. */
  record: Partial<Stored>;
  /** What the log calls it, such as `forget`. */
  action: string;
  patch: Partial<Stored>;
  /** For a kind that keeps a history of its own. With one, it is a change even if no field differs. */
  note?: string;
  /** Logged beside the new values. */
  details?: Fields;
  merged?: Change["merged"];
}

export function isSame(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

export function pick(record: object, names: string[]): Fields {
  return Object.fromEntries(names.map((name) => [name, (record as Fields)[name]]));
}

/** The clocks of a record that is not here, against which any other store's win. */
export function unsetClocks(kind: RecordKind, clocks: Clocks): Clocks {
  return Object.fromEntries(
    ["*", ...Object.keys(clocks), ...Object.keys(kind.absent)].map((name) => [name, NEVER_SET]),
  );
}

/** The one way to store new records. Those from another store come with their clocks. */
export async function addRecords<Stored>(
  context: Context,
  tx: Db,
  kind: RecordKind<Stored>,
  records: Stored[],
  clocks: (Clocks | undefined)[] = [],
  batches: Batch[] = [],
): Promise<void> {
  if (records.length === 0) return;
  await insertRecords(tx, kind, records);
  const changes = records.map((record, at): Change => {
    const own = clocks[at];
    return {
      kind: kind.name,
      target: idOf(kind, record as Fields),
      action: "add",
      madeBy: batches[at],
      merged: own && [unsetClocks(kind, own), own],
    };
  });
  if (kind.isLogged) await logChanges(tx, context.batch, changes);
}

/** The one way to change records: each change is logged with what it replaced. Returns how many there were. */
export async function amend<Stored>(
  context: Context,
  tx: Db,
  kind: RecordKind<Stored>,
  given: Amendment<Stored>[],
): Promise<number> {
  const logged = new Set(kind.columns.flatMap(({ name, isChanging }) => (isChanging ? name : [])));
  const [amendments, changes, patches] = [[] as Amendment[], [] as Change[], new Map<string, Fields>()];
  for (const amendment of given) {
    const { record, action, patch: wanted, note, details, merged } = amendment as Amendment;
    const differing = Object.keys(wanted).filter(
      (name) => wanted[name] !== undefined && !isSame(record[name], wanted[name]),
    );
    if (differing.length === 0 && note === undefined && !details && !merged) continue;
    const target = idOf(kind, record);
    const kept: Fields = { ...(!merged && kind.bookkeeping?.(amendment, context.batch)) };
    // As every other store will join them, even if this one's clock is behind.
    for (const { name, combine } of kind.columns)
      if (combine && name in kept && name in record) kept[name] = combine(record[name], kept[name]);
    const patch = { ...pick(wanted, differing), ...kept };
    const names = differing.filter((name) => logged.has(name));
    patches.set(target, { ...patches.get(target), ...patch });
    amendments.push({ record, action, patch });
    changes.push({
      kind: kind.name,
      target,
      action,
      before: pick(record, names),
      after: { ...pick(wanted, names), ...details },
      merged,
    });
  }
  if (amendments.length === 0) return 0;
  for (const [patch, alike] of groupBy([...patches.keys()], (id) => JSON.stringify(patches.get(id))))
    await updateRecords(tx, kind, alike, JSON.parse(patch));
  const textFields = kind.columns.flatMap(({ name, isText }) => (isText ? name : []));
  if (kind.isLogged) await logChanges(tx, context.batch, changes, textFields);
  for (const dependent of (await catalogueOf(context)).dependents)
    await dependent.onChange?.(context, tx, kind, amendments);
  return amendments.length;
}

/** Changes one record, and returns it as it is now. */
export async function amendOne<Stored>(
  context: Context,
  tx: Db,
  kind: RecordKind<Stored>,
  record: Stored,
  action: string,
  patch: Partial<Stored>,
  note?: string,
): Promise<Stored> {
  await amend(context, tx, kind, [{ record: record as Partial<Stored>, action, patch, note }]);
  return (await findRecords(tx, kind, EVERYTHING, [idOf(kind, record as Fields)]))[0]!;
}

/** Makes the same change to each of these records. */
export function amendEach<Stored>(
  context: Context,
  tx: Db,
  kind: RecordKind<Stored>,
  records: Partial<Stored>[],
  action: string,
  patch: Partial<Stored>,
): Promise<number> {
  return amend(
    context,
    tx,
    kind,
    records.map((record) => ({ record, action, patch })),
  );
}

/** The same by ids and in short transactions, so that a large change never holds the lock for long. */
export async function amendAll<Stored>(
  context: Context,
  kind: RecordKind<Stored>,
  ids: string[],
  action: string,
  patch: Partial<Stored>,
): Promise<number> {
  let changed = 0;
  for (const some of inChunks(ids, RECORDS_A_TRANSACTION)) {
    changed += await context.db.write(async (tx) =>
      amendEach(
        context,
        tx,
        kind,
        (await findRecords(tx, kind, EVERYTHING, some, "heads")) as Partial<Stored>[],
        action,
        patch,
      ),
    );
  }
  return changed;
}
