import { hostname } from "node:os";
import { randomId } from "../../base/ids.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import type { Db } from "../../store/db/database.ts";
import type { RecordKind, Scope } from "../../store/records/kind.ts";
import { purgeTimes } from "../../store/records/tombstones.ts";
import { REPLICA } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { EXPORT_VERSION } from "../import-export/format.ts";
import type { Listed } from "./files.ts";
import { addFile, removeFile } from "./files.ts";
import type { Keys } from "./keys.ts";
import type { Header, Line, Parcel } from "./parcel.ts";
import { decode, encode, serialise } from "./parcel.ts";
import { copiesOf, type Patience } from "./reading.ts";
import type { Folder, ParcelRow } from "./sql.ts";
import { findMarks, heldByTeam, saveParcels, saveReplica } from "./sql.ts";

export interface Counts {
  sent: number;
  received: number;
  held: number;
  refused: number;
}

/** What decides which records leave. */
export interface Outlet {
  context: Context;
  kinds: RecordKind[];
  folder: Pick<Folder, "project" | "conversations"> & Partial<Folder>;
  /** For a team's folder: its project as that is called here, after any merge. */
  project: string | undefined;
}

/** One run of sync through one folder. */
export interface Session extends Outlet {
  folder: Folder;
  keys: Keys | undefined;
  /** The parcels in the folder, and what is known of them, by their ids. */
  files: Map<string, Listed>;
  rows: Map<string, ParcelRow>;
  /** The ids of those that could not be read. */
  waiting: Set<string>;
  /** The ids of those among them whose bytes are there and wrong, and the stamps of the files that were found whole. */
  damaged: Set<string>;
  whole: Set<string>;
  patience: Patience;
  /** The person has said that teammates' records which were hidden or purged here may go for the team too. */
  isConfirmed: boolean;
  counts: Counts;
  /** While parcels are merged side by side: the one before, which is to be stored first. */
  after?: Promise<unknown>;
  /** Reports progress between steps, and throws when the run is to end. */
  step(detail: string): void;
}

export function scopeOf({ context, folder, project }: Outlet): Scope {
  const heldAmong = (ids: string[]): Promise<Set<string>> => heldByTeam(context.db, folder, memoryTable, ids);
  const share = { conversations: folder.conversations === 1, isTeam: true, heldAmong };
  return { viewer: REPLICA, project, share: project === undefined ? undefined : share };
}

export function newReplica(): string {
  return randomId("").slice(0, 8);
}

export function isOwn({ state }: ParcelRow): boolean {
  return state === "own" || state === "adopted";
}

export function newRow({ context }: Session, id: string, known: Partial<ParcelRow>): ParcelRow {
  return { id, state: "read", place: 0, bytes: 0, clean: 0, early: 0, time: context.now(), missed_at: null, ...known };
}

export async function record(session: Session, rows: ParcelRow[], db: Db = session.context.db): Promise<void> {
  if (rows.length > 0) await saveParcels(db, session.folder, rows);
  for (const row of rows) session.rows.set(row.id, row);
}

/** This store's purges, and a team's, which count only for what comes through its folder. */
export async function purgesKnown({ context, folder }: Session, digests: string[]): Promise<Map<string, number>> {
  const times = await purgeTimes(context.db, digests);
  for (const [digest, time] of folder.project === null ? [] : await findMarks(context.db, folder, "purged", digests))
    times.set(digest, Math.max(time, times.get(digest) ?? 0));
  return times;
}

export async function readParcel(session: Session, id: string): Promise<Parcel | undefined> {
  const { folder, keys, files, waiting, damaged, whole, patience } = session;
  let isDamaged = false;
  for await (const bytes of copiesOf(folder.path, files.get(id)!, patience)) {
    const parcel = await decode(bytes, keys);
    isDamaged = !parcel;
    if (parcel?.header.project !== folder.project || parcel.header.version > EXPORT_VERSION) continue;
    whole.add(files.get(id)!.stamp);
    return parcel;
  }
  waiting.add(id);
  if (isDamaged) damaged.add(id);
  return undefined;
}

interface Writing {
  header?: Partial<Header>;
  row?: Partial<ParcelRow>;
  /** The parcels that it takes the place of. They are deleted once it is on the disk. */
  supplants?: string[];
  /** More to commit with it. */
  alongside?(tx: Db): Promise<void>;
}

export async function writeParcel(session: Session, lines: Line[], writing: Writing = {}): Promise<void> {
  const { context, folder, keys, files, rows } = session;
  const { db, now } = context;
  const { replica, project } = folder;
  const [name, time] = [hostname(), Math.round(now())];
  const header: Header = { type: "haima-export", version: EXPORT_VERSION, replica, name, time, project };
  const text = serialise({ header: { ...header, ...writing.header }, lines });
  const place = [...rows.values()].reduce((last, row) => Math.max(last, row.place), 0) + 1;
  const row = newRow(session, randomId("f"), { state: "own", place, bytes: text.length, clean: 1, ...writing.row });
  // Noted first, so that after a crash the file is not taken for that of a copy of this store.
  await record(session, [{ ...row, state: "begun" }]);
  const part = String(row.place).padStart(8, "0");
  files.set(row.id, await addFile(folder.path, { id: row.id, replica, part }, ...(await encode(text, keys))));
  session.whole.add(files.get(row.id)!.stamp);
  session.step("writing");
  const replaced = (writing.supplants ?? []).map((id): ParcelRow => ({ ...rows.get(id)!, state: "replaced" }));
  await db.write(async (tx) => {
    await record(session, [row, ...replaced], tx);
    await saveReplica(tx, { folder: folder.id, id: replica, name, heard: time }, time);
    await writing.alongside?.(tx);
  });
  session.step("writing");
  await removeReplaced(session);
}

export async function removeReplaced({ folder, files, rows }: Session): Promise<void> {
  for (const file of [...files.values()].filter(({ id }) => rows.get(id)?.state === "replaced")) {
    await removeFile(folder.path, file);
    files.delete(file.id);
  }
}
