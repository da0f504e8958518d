import { existsSync, rmSync } from "node:fs";
import { DAY } from "../../base/durations.ts";
import { asHaimaError, HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { followVaults } from "../../knowledge/vault/follow.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import { shellLine } from "../../outside/hosts/setup/launch.ts";
import { noteCopy } from "../../store/records/copies.ts";
import { EVERYTHING, REPLICA } from "../../store/records/visibility.ts";
import type { Context, Runtime } from "../../store/runtime/context.ts";
import { createContext } from "../../store/runtime/context.ts";
import type { Lease } from "../../store/runtime/jobs.ts";
import { withLease } from "../../store/runtime/jobs.ts";
import { openConflicts } from "./conflicts.ts";
import { mendLosses, noteFiles } from "./damage.ts";
import { syncEndUsers } from "./end-users.ts";
import { isMarker, listFiles, scratchOf } from "./files.ts";
import { folderStates } from "./folder-states.ts";
import { folderPath, join, mark, outletOf, placeOf, requireAccepted, revisit, unlock } from "./join.ts";
import { removeKeys } from "./keys.ts";
import type { Synced, SyncWish } from "./operations.ts";
import { newPatience } from "./reading.ts";
import { receive } from "./receive.ts";
import { previewOf, sendChanges, sendEverything } from "./send.ts";
import type { Counts, Session } from "./session.ts";
import { isOwn, newReplica, record, removeReplaced, writeParcel } from "./session.ts";
import type { Folder, ParcelRow } from "./sql.ts";
import { doubtParcels, listFolders, listMarks, listParcels, purgeStamp, removeFolder, updateFolder } from "./sql.ts";
import { compact, scrub } from "./tidy.ts";
import { redoSyncs } from "./undone.ts";

/** Settles what a crash left, and gives a copy of a store a name of its own. */
async function takeStock(session: Session): Promise<void> {
  const { context, folder, files, rows } = session;
  const scratch = scratchOf(folder.path, folder.replica);
  if (existsSync(scratch)) rmSync(scratch, { force: true });
  const begun = [...rows.values()].filter(({ state }) => state === "begun");
  await record(
    session,
    begun.map((row) => ({ ...row, state: files.has(row.id) ? "adopted" : "replaced" })),
  );
  const hasTwin = [...files.values()].some(({ id, replica }) => replica === folder.replica && !rows.has(id));
  if (hasTwin || folder.place !== placeOf(context)) {
    const disowned = [...rows.values()].filter(isOwn).map((row): ParcelRow => ({ ...row, state: "read" }));
    await context.db.write(async (tx) => {
      await record(session, disowned, tx);
      await updateFolder(tx, folder, { replica: newReplica(), place: placeOf(context) });
    });
  }
  await removeReplaced(session);
}

async function exchange(session: Session, isEmptied: boolean): Promise<void> {
  const { context, folder, rows } = session;
  const { db, now } = context;
  await requireAccepted(session, folder);
  await takeStock(session);
  await redoSyncs(session);
  // Before anything is received, since that need not go back.
  if (folder.cursor !== null) await sendEverything(session);
  await receive(session);
  await mendLosses(session, isEmptied);
  const purges = await purgeStamp(db, folder);
  await sendChanges(session, purges !== folder.purges);
  if (purges !== folder.purges) {
    await doubtParcels(db, folder);
    for (const row of rows.values()) row.clean = 0;
    await updateFolder(db, folder, { purges });
  }
  if (purges !== "") await scrub(session);
  // A replica with nothing to say still shows the others once a day that it is there.
  if (![...rows.values()].some((row) => isOwn(row) && Math.abs(now() - row.time) < DAY)) await writeParcel(session, []);
  await compact(session);
}

/** One run through one folder, under the lease. How it went is kept for `status`. */
export async function syncFolder(
  asker: Context,
  folder: Folder,
  lease: Lease,
  { passphrase, for_team }: SyncWish,
): Promise<Counts> {
  const fresh = createContext(asker, REPLICA, "sync", { onProgress: asker.progress });
  // A run that was cut short is finished in its own batch.
  const context = { ...fresh, batch: { ...fresh.batch, id: folder.batch ?? fresh.batch.id } };
  const { db, now } = context;
  const counts = { sent: 0, received: 0, held: 0, refused: 0 };
  const failed = async (thrown: unknown): Promise<never> => {
    const error = asHaimaError(thrown);
    const isMistyped = passphrase !== undefined && error.code === "UNAUTHENTICATED";
    if (!isMistyped && !lease.signal.aborted)
      await updateFolder(db, folder, { error: `${error.message} ${error.next}`.replaceAll("\0", "") }).catch(() => {});
    throw error;
  };
  try {
    const listed = await listFiles(folder.path);
    const keys = folder.plain ? undefined : await unlock(context, folder, listed, passphrase);
    await mark(folder, listed.filter(isMarker), keys);
    const files = new Map(listed.filter((file) => !isMarker(file)).map((file) => [file.id, file]));
    const rows = new Map((await listParcels(db, folder, [...files.keys()])).map((row) => [row.id, row]));
    const step = (detail: string): void => {
      lease.signal.throwIfAborted();
      context.progress({ unit: "records", done: counts.sent + counts.received, detail });
    };
    const whole = new Set(await listMarks(db, folder, "whole"));
    const reading = { whole, waiting: new Set<string>(), damaged: new Set<string>(), patience: newPatience() };
    await followVaults(context);
    const session = {
      ...(await outletOf(context, folder)),
      folder,
      keys,
      files,
      rows,
      ...reading,
      isConfirmed: for_team === true,
      counts,
      step,
    };
    await exchange(session, listed.length === 0);
    if (!context.config.endUser) await syncEndUsers(context, folder, lease, counts, syncFolder);
    await updateFolder(db, folder, { waiting: await noteFiles(session), synced_at: Math.round(now()), error: null });
    return counts;
  } catch (thrown) {
    return failed(thrown);
  }
}

function alone<Result>(context: Context, work: (lease: Lease) => Promise<Result>): Promise<Result> {
  return withLease(context, "sync", work);
}

async function preview(context: Context, wish: SyncWish): Promise<Synced> {
  const path = wish.folder === undefined ? undefined : folderPath(context, wish.folder);
  const known = (await listFolders(context.db)).find((folder) => folder.path === path);
  const project = (await projectToRead(context, wish.project)) ?? known?.project ?? null;
  const outlet = await outletOf(
    { ...context, caller: REPLICA },
    { project, conversations: wish.conversations ? 1 : (known?.conversations ?? 0) },
  );
  const nothing = { sent: 0, received: 0, conflicts: 0, held: 0, refused: 0 };
  return { ...nothing, folders: await folderStates(context), preview: await previewOf(outlet) };
}

async function chosenFolders(context: Context, wish: SyncWish): Promise<Folder[]> {
  const folders = await listFolders(context.db);
  if (wish.folder === undefined) {
    if (wish.project === undefined && !wish.conversations) return folders;
    throw new HaimaError("INVALID_INPUT", "These flags need a folder.", "Name one: `haima sync FOLDER`.");
  }
  const path = folderPath(context, wish.folder);
  const known = folders.find((folder) => folder.path === path);
  if (known) await revisit(context, known, wish);
  return [known ?? (await join(context, path, wish))];
}

/** Systems differ in how they spell the same accented letter. */
export function passphraseOf({ config }: Runtime, given?: string): string | undefined {
  return (given ?? (config.environment.HAIMA_SYNC_KEY || undefined))?.normalize("NFC");
}

async function countConflicts({ db }: Context): Promise<number> {
  return (await openConflicts(db, EVERYTHING)).length;
}

export async function syncNow(context: Context, given: SyncWish): Promise<Synced> {
  if (given.preview) return preview(context, given);
  const passphrase = passphraseOf(context, given.passphrase);
  const total = { sent: 0, received: 0, conflicts: 0, held: 0, refused: 0 };
  if (given.folder === undefined && (await listFolders(context.db)).length === 0)
    throw new HaimaError("INVALID_INPUT", "No folder is synced yet.", "Name one: `haima sync FOLDER`.");
  await alone(context, async (lease) => {
    const folders = await chosenFolders(context, { ...given, passphrase });
    const errors: unknown[] = [];
    const before = await countConflicts(context);
    for (const folder of folders) {
      // One passphrase cannot be expected to fit every folder.
      const isOpen = folders.length > 1 && !folder.error;
      const counts = await syncFolder(context, folder, lease, {
        ...given,
        passphrase: isOpen ? undefined : passphrase,
      }).catch((error) => void errors.push(error));
      for (const [name, count] of Object.entries(counts ?? {})) total[name as keyof Counts] += count;
    }
    if (errors.length > 0) throw errors[0];
    if (total.received > 0) total.conflicts = Math.max(0, (await countConflicts(context)) - before);
  });
  return { ...total, folders: await folderStates(context) };
}

export async function leave(context: Context, given: string): Promise<{ folder: string }> {
  const path = folderPath(context, given);
  const folder = (await listFolders(context.db)).find((one) => one.path === path);
  if (!folder) throw new HaimaError("NOT_FOUND", say`${path} is not synced.`, "`haima replicas` lists the folders.");
  await alone(context, () => removeFolder(context.db, folder));
  removeKeys(context.config.home, folder.id);
  const flags = [
    ...(folder.plain ? ["--plain"] : []),
    ...(folder.project ? ["--project", folder.project, "--yes"] : []),
  ];
  const commands = [
    ["haima", "sync", path, ...flags],
    ["haima", "unsync", path],
  ];
  const command = commands.map((words) => shellLine(words, process.platform)).join(" && ");
  noteCopy(context.config.home, { path, what: "sync folder", command }, context.now());
  return { folder: path };
}
