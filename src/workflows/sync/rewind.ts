import { randomId } from "../../base/ids.ts";
import { outrankLater, travellingPage } from "../../knowledge/vault/export-merge.ts";
import { OCEAN, type TravellingPage } from "../../knowledge/vault/page.ts";
import { pageRows } from "../../knowledge/vault/page-sql.ts";
import type { Db } from "../../store/db/database.ts";
import { type Clocks, clockAfter } from "../../store/records/clock.ts";
import type { Fields, Incoming, RecordKind } from "../../store/records/kind.ts";
import { catalogueOf, idOf } from "../../store/records/kind.ts";
import { fetchTexts, type LoggedChange, lastChange, listChanges } from "../../store/records/log.ts";
import { clocksOf, mergeRecords } from "../../store/records/merge.ts";
import { findRecords } from "../../store/records/rows.ts";
import { HIDDEN } from "../../store/records/scope.ts";
import { EVERYTHING, REPLICA } from "../../store/records/visibility.ts";
import { type Amendment, amend } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { listFolders, readAgain, SYNC_TABLES, updateFolder } from "./sql.ts";

// A sync folder still holds what this store changed after a backup, and would bring it all back. So a restore makes
// the backup's values the later ones, for this store's own changes. What other stores did since comes again.

const CHANGES_A_STEP = 5_000;
/** Going back in time must not show what has since been hidden from others. */
const PRIVACY = ["private", "agent", "isolated", "shared"];
const SUCCESSION = ["state", "supersededBy", "validTo"];

export interface Rewind {
  /** The tables that the restore is to leave as they are. */
  tables: string[];
  /** In the transaction that has put the backup in place. */
  apply(tx: Db): Promise<void>;
  /** Once the vault's files are back. */
  finish(): Promise<void>;
}

/** The place of the last change that both logs hold. */
async function lastInCommon(ours: Db, theirs: Db): Promise<number> {
  const at = async (db: Db, seq: number): Promise<string> => {
    const [change] = await listChanges(db, { before: seq + 1 }, "newest", 1);
    return `${change?.seq} ${change?.batch} ${change?.target}`;
  };
  let [low, high] = [0, Math.min(await lastChange(ours), await lastChange(theirs))];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    [low, high] = (await at(ours, middle)) === (await at(theirs, middle)) ? [middle, high] : [low, middle - 1];
  }
  return low;
}

/** What became of one record after the backup. */
interface Since {
  kind: string;
  /** The fields that this store was the last to set, and the values that other stores gave any. */
  own: Set<string>;
  others?: Fields;
  last: Pick<LoggedChange, "seq" | "agent">;
}

async function changedSince(db: Db, seq: number): Promise<Map<string, Since>> {
  const records = new Map<string, Since>();
  for (let after = seq; ; ) {
    const changes = await listChanges(db, { after }, "oldest", CHANGES_A_STEP);
    if (changes.length === 0) return records;
    await fetchTexts(db, changes);
    for (const { kind, target, agent, seq, after: values = {}, merged } of changes) {
      const since = { kind, own: new Set<string>(), ...records.get(target), last: { seq, agent } };
      for (const name of Object.keys({ ...values, ...merged?.[1] }))
        since.own[agent === REPLICA.agent ? "delete" : "add"](name);
      records.set(target, agent === REPLICA.agent ? { ...since, others: { ...since.others, ...values } } : since);
    }
    after = changes.at(-1)!.seq;
  }
}

async function recordsOf(db: Db, kind: RecordKind, ids: string[]): Promise<Map<string, Incoming>> {
  const records = await findRecords<Fields>(db, kind, EVERYTHING, ids);
  const clocks = await clocksOf(db, kind, records);
  return new Map(records.map((record, at) => [idOf(kind, record), { record, clocks: clocks[at]! }]));
}

function clockOf({ clocks }: Incoming, name: string): string {
  return clocks[name] ?? clocks["*"]!;
}

/** What replaced a record, and what replaced that. */
async function successorsOf(db: Db, kind: RecordKind, record: Fields): Promise<Incoming[]> {
  const chain = new Map<string, Incoming>();
  for (let id = record.supersededBy as string | null; id && !chain.has(id); ) {
    const next = (await recordsOf(db, kind, [id])).get(id);
    if (!next) break;
    chain.set(id, next);
    id = next.record.supersededBy as string | null;
  }
  return [...chain.values()];
}

/** `replacements` are this store's later ones, which the backup lacks. They come along, withdrawn. */
async function planRows(
  db: Db,
  backup: Db,
  kind: RecordKind,
  since: Map<string, Since>,
): Promise<{ amendments: Amendment[]; replacements: Incoming[] }> {
  const ids = [...since].flatMap(([id, one]) => (one.kind === kind.name && one.own.size > 0 ? id : []));
  const [now, then] = [await recordsOf(db, kind, ids), await recordsOf(backup, kind, ids)];
  const [amendments, replacements] = [[] as Amendment[], [] as Incoming[]];
  for (const [id, restored] of then) {
    const [later, { own, others }] = [now.get(id), since.get(id)!];
    if (!later || restored.record.kind === "page") continue;
    const isReplaced = own.has("supersededBy") && later.record.supersededBy !== restored.record.supersededBy;
    const chain = isReplaced ? await successorsOf(db, kind, later.record) : [];
    // Another store has built on the replacement, which therefore stands.
    const stands = chain.some(({ record }) => since.get(idOf(kind, record))?.others);
    const names = kind.columns.flatMap(({ name, isChanging }) =>
      isChanging && own.has(name) && !PRIVACY.includes(name) && !(stands && SUCCESSION.includes(name)) ? name : [],
    );
    if (names.length === 0) continue;
    const [patch, before, after] = [{} as Fields, {} as Clocks, {} as Clocks];
    for (const name of names) {
      patch[name] = others && name in others ? others[name] : restored.record[name];
      before[name] = clockOf(restored, name);
      after[name] = clockAfter([before[name], clockOf(later, name)].sort()[1]!);
    }
    amendments.push({ record: restored.record, action: "import", patch, merged: [before, after] });
    const last = stands ? undefined : chain.at(-1);
    if (!last || HIDDEN.includes(last.record.state as string)) continue;
    if ((await recordsOf(backup, kind, [idOf(kind, last.record)])).size > 0) continue;
    const state = `1${clockAfter(clockOf(last, "state")).slice(1)}`;
    replacements.push({ record: { ...last.record, ...kind.absent }, clocks: { ...last.clocks, state } });
  }
  return { amendments, replacements };
}

/** The pages that this store was the last to change, and whether all the changes were its own. */
async function planPages(context: Context, since: Map<string, Since>): Promise<[Incoming<TravellingPage>, boolean][]> {
  const pages: [Incoming<TravellingPage>, boolean][] = [];
  for (const row of await pageRows(context.db, { vault: OCEAN })) {
    const [last] = [since.get(row.id), since.get(row.memory)]
      .flatMap((one) => one?.last ?? [])
      .sort((a, b) => b.seq - a.seq);
    if (last && last.agent !== REPLICA.agent)
      pages.push([await travellingPage(context, row), !since.get(row.id)?.others]);
  }
  return pages;
}

/** Call it before the store is replaced by `backup`. */
export async function planRewind(context: Context, backup: Db): Promise<Rewind> {
  const { db } = context;
  const [folders, common] = [await listFolders(db), await lastInCommon(db, backup)];
  // A store syncs through the folders that it has now. Only on a new machine are they the backup's.
  const tables = folders.length > 0 || common > 0 ? SYNC_TABLES : [];
  const since = folders.length > 0 ? await changedSince(db, common) : new Map<string, Since>();
  const plans = new Map<RecordKind, Awaited<ReturnType<typeof planRows>>>();
  for (const kind of (await catalogueOf(context)).kinds.filter(({ isLogged, list }) => isLogged && !list))
    plans.set(kind, await planRows(db, backup, kind, since));
  const pages = await planPages(context, since);
  return {
    tables,
    async apply(tx) {
      for (const folder of await listFolders(tx)) {
        if (tables.length === 0) break;
        await readAgain(tx, folder);
        await updateFolder(tx, folder, { sent: Math.min(folder.sent, common), batch: randomId("b") });
      }
      for (const [kind, { amendments }] of plans) await amend(context, tx, kind, amendments);
    },
    async finish() {
      for (const [kind, { replacements }] of plans) await mergeRecords(context, kind, replacements, false);
      for (const [page, isOwn] of pages) await outrankLater(context, page, isOwn);
    },
  };
}
