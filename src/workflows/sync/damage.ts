import { DAY, HOUR } from "../../base/durations.ts";
import { sendEverything, startOver } from "./send.ts";
import type { Session } from "./session.ts";
import { isOwn, readParcel, record, writeParcel } from "./session.ts";
import { findMarks, listMarks, removeMarks, saveMarks } from "./sql.ts";

/** A file's deletion may arrive before the file that took its place. */
const LOST_AFTER = HOUR;
/** How long another replica's damaged file is left to its writer. */
const ABANDONED_AFTER = DAY;

/** Whether files that this replica wrote have been gone from the folder for too long. */
async function hasLosses(session: Session, isEmptied: boolean): Promise<boolean> {
  const { context, files, rows } = session;
  const now = Math.round(context.now());
  const own = [...rows.values()].filter(isOwn);
  const changed = own.filter(({ id, missed_at }) => files.has(id) !== (missed_at === null));
  await record(
    session,
    changed.map((row) => ({ ...row, missed_at: files.has(row.id) ? null : now })),
  );
  return own.some(
    ({ id, missed_at }) => !files.has(id) && (isEmptied || Math.abs(now - (missed_at ?? now)) >= LOST_AFTER),
  );
}

/** The files whose records this store holds, and that are no longer whole. Only those that have changed are read. */
async function damagedFiles(session: Session): Promise<string[]> {
  const { context, folder, files, rows, whole, damaged } = session;
  const known = [...files.values()].filter(({ id }) => rows.has(id));
  for (const { id, stamp } of known) if (!whole.has(stamp) && !damaged.has(id)) await readParcel(session, id);
  const ids = known.flatMap(({ id }) => (damaged.has(id) ? id : []));
  const since = await findMarks(context.db, folder, "waiting", ids);
  return ids.filter((id) => isOwn(rows.get(id)!) || context.now() - (since.get(id) ?? Infinity) >= ABANDONED_AFTER);
}

/** Sends everything again when files are gone or damaged, and tells the others not to wait for the damaged ones. */
export async function mendLosses(session: Session, isEmptied: boolean): Promise<void> {
  const [isLost, damaged] = [await hasLosses(session, isEmptied), await damagedFiles(session)];
  if (!isLost && damaged.length === 0) return;
  await startOver(session);
  const missing = [...session.rows.values()].filter((row) => isOwn(row) && !session.files.has(row.id));
  await record(
    session,
    missing.map((row) => ({ ...row, state: "read" })),
  );
  await sendEverything(session);
  if (damaged.length > 0) await writeParcel(session, [], { header: { replaces: damaged }, supplants: damaged });
}

/** Keeps which files were found whole, and since when each of the others has been waited for. Returns how many wait. */
export async function noteFiles({ context, folder, files, whole, waiting }: Session): Promise<number> {
  const present = [...files.values()];
  const sorts = {
    whole: present.flatMap(({ stamp }) => (whole.has(stamp) ? stamp : [])),
    waiting: present.flatMap(({ id }) => (waiting.has(id) ? id : [])),
  };
  for (const [sort, digests] of Object.entries(sorts)) {
    const gone = new Set(await listMarks(context.db, folder, sort));
    const fresh = digests.filter((digest) => !gone.delete(digest));
    await removeMarks(context.db, folder, sort, [...gone]);
    const time = Math.round(context.now());
    await saveMarks(
      context.db,
      folder,
      sort,
      fresh.map((digest) => ({ digest, time })),
    );
  }
  return sorts.waiting.length;
}
