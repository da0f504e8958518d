import { existsSync, realpathSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { DAY, HOUR } from "../../base/durations.ts";
import { counted, say } from "../../base/locale/say.ts";
import { oneLine } from "../../base/text/inert.ts";
import type { Check } from "../../store/runtime/check.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { HIDDEN_HERE, PURGED_HERE } from "./hiding.ts";
import { countMarks, earliestMark, type Folder, hidingSyncs, hidingsIn, listFolders, listReplicas } from "./sql.ts";

const LONG_AWAY = 30 * DAY;
const LONG_WAIT = HOUR;
const TOLD_FOR = 14 * DAY;
const SYNCED_NAMES =
  /^(?:Dropbox(?: \(.*\))?|OneDrive(?: - .*)?|Google ?Drive|My Drive|iCloud ?Drive|Mobile Documents|CloudStorage|Nextcloud|ownCloud|坚果云|我的坚果云)$/i;
const SYNCED_MARKERS = [".stfolder", ".dropbox.cache", ".tmp.drivedownload", ".sync/ID"];

export const FolderState = z.object({
  folder: z.string().describe("Its path"),
  project: z.string().nullable().describe("For a team's folder: the one project that it holds"),
  conversations: z.boolean().describe("Whether conversations leave through it"),
  encrypted: z.boolean().describe("Whether its files are"),
  last_sync: z.string().nullable().describe("When it was last synced"),
  waiting: z.int().describe("Files that have not arrived whole"),
  stuck_since: z.string().optional().describe("When the wait began, once a file has been waited for over an hour"),
  unconfirmed: z
    .int()
    .optional()
    .describe("Teammates' records that were hidden or purged here, and that they still have"),
  hidden: z
    .array(
      z.object({
        batch: z.string().describe("For `undo`"),
        records: z.int().describe("How many"),
        time: z.string().describe("When"),
      }),
    )
    .optional()
    .describe("Recent syncs in which a teammate hid records that were made here. `undo` brings them back"),
  error: z.string().nullable().describe("Why the last sync failed"),
  replicas: z
    .array(
      z.object({
        id: z.string().describe("The replica's id"),
        name: z.string().describe("Its machine's name"),
        self: z.boolean().describe("It is this store"),
        last_heard: z.string().describe("By its own clock"),
      }),
    )
    .describe("The stores that sync through it"),
});
export type FolderState = z.output<typeof FolderState>;

async function stateOf({ db, now }: Context, folder: Folder): Promise<FolderState> {
  const { path, project, conversations, plain, replica, synced_at, waiting, error } = folder;
  const heard = (await listReplicas(db)).filter((one) => one.folder === folder.id);
  const self = { id: replica, name: hostname(), heard: synced_at ?? now() };
  const since = (await earliestMark(db, folder, "waiting")) ?? Infinity;
  const unconfirmed = await countMarks(db, folder, [HIDDEN_HERE, PURGED_HERE]);
  const hidden: FolderState["hidden"] = [];
  for (const { batch, time } of await hidingSyncs(db, folder, now() - TOLD_FOR)) {
    const records = await hidingsIn(db, batch);
    if (records > 0) hidden.push({ batch, records, time: isoTime(time) });
  }
  return {
    folder: path,
    project,
    conversations: project === null || conversations === 1,
    encrypted: plain === 0,
    last_sync: synced_at === null ? null : isoTime(synced_at),
    waiting,
    ...(now() - since >= LONG_WAIT && { stuck_since: isoTime(since) }),
    ...(unconfirmed > 0 && { unconfirmed }),
    ...(hidden.length > 0 && { hidden }),
    error,
    replicas: [self, ...heard.filter(({ id }) => id !== replica)].map(({ id, name, heard }) => ({
      id,
      name,
      self: id === replica,
      last_heard: isoTime(heard),
    })),
  };
}

/** Paths and machines' names are for an owner alone. */
export async function folderStates(context: Context): Promise<FolderState[]> {
  const states: FolderState[] = [];
  for (const folder of context.caller.access === "owner" ? await listFolders(context.db) : [])
    states.push(await stateOf(context, folder));
  return states;
}

export function describeFolder(state: FolderState): string {
  const { folder, project, encrypted, last_sync, waiting, replicas, hidden = [] } = state;
  const own = replicas.find(({ self }) => self)!;
  const others = replicas
    .filter(({ self }) => !self)
    .map(({ name, id, last_heard }) => `${oneLine(name)} (${id}), last heard from ${last_heard}`);
  return [
    say`Sync of ${project ?? "everything"} through ${folder} (${encrypted ? "encrypted" : "plain"}): last run ${last_sync ?? "never"}.`,
    say`This replica is ${oneLine(own.name)} (${own.id}).`,
    others.length > 0 ? say`Replicas: ${others.join("; ")}.` : "No other replica has been heard from.",
    ...(waiting > 0 ? [say`${counted(waiting, "file")} still arriving.`] : []),
    ...hidden.map(
      ({ batch, records, time }) =>
        say`At ${time}, a teammate hid ${counted(records, "record")} of yours. To undo: haima undo ${batch}`,
    ),
  ].join(" ");
}

/** What needs the person, each with its next step. */
function troublesOf({ folder, waiting, stuck_since, unconfirmed }: FolderState): { detail: string; fix: string }[] {
  const stuck = stuck_since && {
    detail: say`${counted(waiting, "file")} in ${folder} could not be read since ${stuck_since}, so records may be missing here.`,
    fix: say("Have the sync program keep the folder downloaded, and run `haima sync` on the other machines."),
  };
  const held = unconfirmed && {
    detail: say`You hid or purged ${counted(unconfirmed, "record")} that teammates made. They still have them.`,
    fix: say`To take them from the whole team, run \`haima sync ${folder} --for-team\`.`,
  };
  return [stuck || [], held || []].flat();
}

export function syncProblems(states: FolderState[]): string[] {
  return states.flatMap((state) => [
    ...(state.error ? [say`Sync through ${state.folder} is failing: ${state.error}`] : []),
    ...troublesOf(state).map(({ detail, fix }) => `${detail} ${fix}`),
  ]);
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
  const [trouble] = troublesOf(state);
  if (trouble) return { name, ok: false, ...trouble };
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
