import { mkdirSync, rmSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { derivedId } from "../../base/ids.ts";
import { isStoreName, listEndUsers, noteWrite } from "../../store/end-users/registry.ts";
import { inStoreNamed, NOTED_EVERY_MS } from "../../store/end-users/stores.ts";
import { purgeTimes } from "../../store/records/tombstones.ts";
import { REPLICA } from "../../store/records/visibility.ts";
import { type Context, createContext, outerOf, type Runtime } from "../../store/runtime/context.ts";
import { type Lease, withLease } from "../../store/runtime/jobs.ts";
import { joinedFolder } from "./join.ts";
import type { Counts } from "./session.ts";
import { addFolder, type Folder, findMarks, listFolders, removeFolder, removeMarks, saveMarks } from "./sql.ts";

// Each end user's store syncs as any store does, through a folder of its own inside a personal one, under the same key.

const pathOf = (folder: Folder, name = ""): string => join(folder.path, "users", name);
const listing = (path: string): Promise<string[]> =>
  readdir(path).then(
    (names) => names.sort(),
    () => [],
  );

/** It differs once the user has written here, or a file of theirs has come or gone. */
async function stampOf(folder: Folder, name: string, writtenAt = 0): Promise<string> {
  return derivedId("", name, writtenAt, (await listing(pathOf(folder, name))).join());
}

/** The end users that have something to send or to receive, with when each last wrote here. */
export async function endUsersToSync({ db }: Runtime, folder: Folder): Promise<Map<string, number | undefined>> {
  if (folder.project !== null) return new Map();
  const users = new Map<string, number | undefined>();
  for (const name of await listing(pathOf(folder))) if (isStoreName(name)) users.set(name, undefined);
  for (const { name, writtenAt } of await listEndUsers(db))
    if (writtenAt > 0 || users.has(name)) users.set(name, writtenAt);
  const erased = await purgeTimes(db, [...users.keys()]);
  for (const [name, writtenAt] of users) {
    const marks = await findMarks(db, folder, name, [await stampOf(folder, name, writtenAt)]);
    if (marks.size > 0 && !erased.has(name)) users.delete(name);
  }
  return users;
}

type Sync = (context: Context, folder: Folder, lease: Lease, wish: object) => Promise<Counts>;

async function syncOne(store: Runtime, outer: Folder, name: string, sync: Sync): Promise<Counts & { waiting: number }> {
  const context = createContext(store, REPLICA, "sync");
  const path = pathOf(outer, name);
  const remembered = new Set((await listFolders(outerOf(store).runtime!.db)).map(({ id }) => id));
  return withLease(store, "sync", async (lease) => {
    const known = await listFolders(store.db);
    for (const folder of known.filter(({ id }) => !remembered.has(id))) await removeFolder(store.db, folder);
    let folder = known.find(({ id }) => id === outer.id);
    if (!folder) {
      folder = await joinedFolder(context, { ...outer, path });
      await addFolder(store.db, folder);
    }
    mkdirSync(path, { recursive: true });
    return { ...(await sync(context, folder, lease, {})), waiting: folder.waiting };
  });
}

/** For a folder that the outer store has just synced, which has brought the tombstones of erased users. */
export async function syncEndUsers(
  context: Context,
  folder: Folder,
  lease: Lease,
  counts: Counts,
  sync: Sync,
): Promise<void> {
  const { db, now } = context;
  const errors: unknown[] = [];
  for (const [name, writtenAt = 0] of await endUsersToSync(context, folder)) {
    lease.signal.throwIfAborted();
    await removeMarks(db, folder, name);
    const [began, stamp] = [now(), await stampOf(folder, name, writtenAt)];
    try {
      const own = await inStoreNamed(context, name, (store) => syncOne(store, folder, name, sync));
      if (!own) rmSync(pathOf(folder, name), { recursive: true, force: true });
      counts.sent += own?.sent ?? 0;
      counts.received += own?.received ?? 0;
      if (own?.received) await noteWrite(db, name, Math.round(now()), Math.round(now()));
      // A write so soon after the one that was noted is not noted again.
      else if (own?.waiting === 0 && Math.abs(began - writtenAt) > 2 * NOTED_EVERY_MS)
        await saveMarks(db, folder, name, [{ digest: stamp }]);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
