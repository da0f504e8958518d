import { existsSync } from "node:fs";
import { REPLICA } from "../../store/records/visibility.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { createContext } from "../../store/runtime/context.ts";
import type { Job } from "../../store/runtime/jobs.ts";
import type { Folder } from "./sql.ts";
import { listFolders } from "./sql.ts";

const EVERY_MS = 30_000;

/** Among servers that share one database, a folder is left to those that have it. */
async function foldersHere({ db }: Runtime): Promise<Folder[]> {
  return (await listFolders(db)).filter(({ path }) => db.engine === "sqlite" || existsSync(path));
}

export const syncJob: Job = {
  name: "sync",
  every: () => EVERY_MS,
  hasWork: async (runtime) => (await foldersHere(runtime)).length > 0,
  async run(runtime, lease) {
    const { passphraseOf, syncFolder } = await import("./sync.ts");
    // Each folder keeps its own error for `status`, and one that is unmounted must not slow the others.
    for (const folder of await foldersHere(runtime)) {
      const passphrase = folder.error?.includes("HAIMA_SYNC_KEY") ? passphraseOf(runtime) : undefined;
      await syncFolder(createContext(runtime, REPLICA, "sync"), folder, lease, passphrase).catch(() => undefined);
    }
  },
};
