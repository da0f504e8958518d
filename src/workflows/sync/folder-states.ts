import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { DAY, HOUR } from "../../base/durations.ts";
import { counted, say } from "../../base/locale/say.ts";
import { oneLine } from "../../base/text/inert.ts";
import type { Check } from "../../store/runtime/check.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { listFolders, listReplicas } from "./sql.ts";

const LONG_AWAY = 30 * DAY;
const SYNCED_NAMES =
  /^(?:Dropbox(?: \(.*\))?|OneDrive(?: - .*)?|Google ?Drive|My Drive|iCloud ?Drive|Mobile Documents|CloudStorage|Nextcloud|ownCloud|坚果云|我的坚果云)$/i;
const SYNCED_MARKERS = [".stfolder", ".dropbox.cache", ".tmp.drivedownload", ".sync/ID"];

export const FolderState = z.object({
  folder: z.string(),
  project: z.string().nullable().describe("For a team's folder: the one project that it holds"),
  conversations: z.boolean().describe("Whether conversations leave through it"),
  encrypted: z.boolean(),
  last_sync: z.string().nullable(),
  waiting: z.int().describe("Files that have not arrived whole"),
  error: z.string().nullable().describe("Why the last sync failed"),
  replicas: z.array(
    z.object({
      id: z.string(),
      name: z.string().describe("Its machine's name"),
      self: z.boolean().describe("It is this store"),
      last_heard: z.string().describe("By its own clock"),
    }),
  ),
});
export type FolderState = z.output<typeof FolderState>;

/** Paths and machines' names are for an owner alone. */
export async function folderStates({ db, caller }: Context): Promise<FolderState[]> {
  const folders = caller.access === "owner" ? await listFolders(db) : [];
  const replicas = folders.length > 0 ? await listReplicas(db) : [];
  return folders.map(({ id, path, project, conversations, plain, replica, synced_at, waiting, error }) => ({
    folder: path,
    project,
    conversations: project === null || conversations === 1,
    encrypted: plain === 0,
    last_sync: synced_at === null ? null : isoTime(synced_at),
    waiting,
    error,
    replicas: replicas
      .filter(({ folder }) => folder === id)
      .map(({ id, name, heard }) => ({ id, name, self: id === replica, last_heard: isoTime(heard) })),
  }));
}

export function describeFolder({ folder, project, encrypted, last_sync, waiting, replicas }: FolderState): string {
  const others = replicas
    .filter(({ self }) => !self)
    .map(({ name, id, last_heard }) => `${oneLine(name)} (${id}), last heard from ${last_heard}`);
  return [
    say`Sync of ${project ?? "everything"} through ${folder} (${encrypted ? "encrypted" : "plain"}): last run ${last_sync ?? "never"}.`,
    others.length > 0 ? say`Replicas: ${others.join("; ")}.` : "No other replica has been heard from.",
    ...(waiting > 0 ? [say`${counted(waiting, "file")} still arriving.`] : []),
  ].join(" ");
}

export function syncProblems(states: FolderState[]): string[] {
  return states.flatMap(({ folder, error }) => (error ? say`Sync through ${folder} is failing: ${error}` : []));
}

/** The folder above `path` that a sync program carries, if it shows. */
function syncedAncestor(path: string, known: string[]): string | undefined {
  for (let at = realpathSync(path); at !== dirname(at); at = dirname(at)) {
    if (known.includes(at) || SYNCED_NAMES.test(basename(at))) return at;
    if (SYNCED_MARKERS.some((marker) => existsSync(join(at, marker)))) return at;
  }
  return undefined;
}

function folderCheck(state: FolderState, now: number): Check {
  const name = `sync ${state.folder}`;
  if (state.error) return { name, ok: false, detail: state.error, fix: say("Mend that cause, then run `haima sync`.") };
  const notes = state.replicas.flatMap(({ name, self, last_heard }) => {
    const age = now - Date.parse(last_heard);
    if (!self && age < -HOUR) return say`The clock of ${oneLine(name)} is ahead of this machine's; set the wrong one.`;
    return !self && age > LONG_AWAY ? say`${oneLine(name)} has been away for over a month.` : [];
  });
  return { name, ok: true, detail: [describeFolder(state), ...notes].join(" ") };
}

export async function syncChecks(context: Context): Promise<Check[]> {
  const { config, db, caller, now } = context;
  const states = await folderStates(context);
  const checks = states.map((state) => folderCheck(state, now()));
  const folders = states.map(({ folder }) => folder);
  const carried = caller.access === "owner" && db.engine === "sqlite" && syncedAncestor(config.home, folders);
  if (!carried) return checks;
  const detail = say`It lies in ${carried}, a synced folder. Copying a database that is in use damages it.`;
  const fix = say("Move the data folder out, point HAIMA_HOME at it, and use `haima sync FOLDER`.");
  return [...checks, { name: "data folder", ok: false, detail, fix }];
}
