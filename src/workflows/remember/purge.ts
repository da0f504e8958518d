import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as z from "zod";
import { say } from "../../base/locale/say.ts";
import { docPath } from "../../base/package.ts";
import { otherVersions } from "../../memory/memories/corrections.ts";
import { ANY_STATE, type MemoryHead } from "../../memory/memories/memory.ts";
import { keepCorrectionsOut, keepFilesOut } from "../../memory/memories/purge.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { backupsElsewhere, Copy, copiesSince } from "../../store/records/copies.ts";
import { firstArrival } from "../../store/records/log.ts";
import { eraseRecords, finishPurge } from "../../store/records/purge.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { listFolders } from "../sync/sql.ts";
import { echoesOf } from "./echoes.ts";
import { entombProject, idsInProject } from "./purge-project.ts";

const MOST_FILES_NAMED = 20;

/** What a purge could not reach, or left for the user to judge. */
export const Remains = z.object({
  backups: z
    .array(z.string())
    .describe("After a purge: backups that could not be cleaned, and may still hold the text"),
  copies: z.array(Copy).optional().describe("After a purge: exports and sync folders that may still hold the text"),
  corrections: z.array(z.string()).optional().describe("After a purge: its later versions, which stay"),
  echoes: z.array(z.string()).optional().describe("After a purge: later turns that seem to repeat it, which stay"),
  files: z.array(z.string()).optional().describe("After a purge: the files that it was read from, which stay"),
  warning: z.string().optional().describe("What the purge could not finish"),
});
export type Remains = z.output<typeof Remains>;

/** Finishes a purge, and names the copies written since `since` that it cannot reach. */
export async function finishAndName(context: Context, since: number): Promise<Remains> {
  const { db, config, caller } = context;
  const { scrubbed, backups } = await finishPurge(context);
  const synced = (await listFolders(db)).map(
    ({ path }): Copy => ({ path, what: "sync folder", command: "haima sync" }),
  );
  const noted = copiesSince(config.home, since).filter(
    ({ path }) => path !== db.location && !synced.some((folder) => folder.path === path),
  );
  // Paths are for an owner of the whole store.
  const copies = caller.projects ? [] : [...noted.filter(({ what }) => what !== "backup"), ...synced];
  const warning =
    db.engine === "postgres"
      ? say`PostgreSQL may keep the bytes in its files and write-ahead log until it reuses them; ${docPath("postgres")} says how to clear them.`
      : say("Another process is reading the store, so the bytes stay on disk until it has finished.");
  // An end user is told nothing of the server's folders.
  if (config.endUser && caller.roots) return { backups: [], ...(!scrubbed && { warning }) };
  return {
    backups: [
      ...backups,
      ...(caller.projects ? [] : backupsElsewhere(config.endUser?.dataFolder ?? config.home, since)),
    ],
    ...(copies.length > 0 && { copies }),
    ...(!scrubbed && { warning }),
  };
}

/** Purges these records with their earlier versions. `project` says that they are all of that project. */
export async function purgeAndName(
  context: Context,
  ids: string[],
  { corrections: takesLater, project }: { corrections?: boolean; project?: string },
): Promise<Remains & { forgotten: number }> {
  const { db, caller } = context;
  const visible = (some: string[]): Promise<MemoryHead[]> => listHeads(db, caller, { ids: some, states: ANY_STATE });
  const staying = async (some: string[]): Promise<string[]> => (await visible(some)).map(({ id }) => id);
  const around = await staying(await otherVersions(db, ids));
  const heads = await visible([...ids, ...around]);
  const repeated = await echoesOf(context, [...ids, ...around]);
  const since = await firstArrival(db, [...ids, ...around]);

  if (takesLater) await keepCorrectionsOut(context, db, heads);
  if (project !== undefined) await entombProject(context, project);
  const forgotten = await eraseRecords(context, takesLater ? [...ids, ...around] : ids);

  const [corrections, echoes] = [await staying(around), await staying(repeated)];
  const kept = new Set(corrections);
  const read = heads.filter(({ id, kind, source }) => !kept.has(id) && kind !== "note" && source && isAbsolute(source));
  // A page of haima's own vault has lost its file. One of an attached vault has not.
  await keepFilesOut(
    context,
    db,
    read.filter(({ kind, source }) => kind === "page" && existsSync(source!)),
  );
  // A caller elsewhere may have uploaded any path, and must not learn what exists on this machine.
  const paths = read.flatMap(({ kind, source }) =>
    (caller.roots && kind !== "page") || existsSync(source!) ? source! : [],
  );
  const files = [...new Set(paths)].slice(0, MOST_FILES_NAMED);
  const remains = await finishAndName(context, since);
  const isShared = project !== undefined && (await idsInProject(context, EVERYTHING, project)).length > 0;
  const warnings = [isShared && say`Other agents' private records stay in ${project}.`, remains.warning].filter(
    Boolean,
  );
  return {
    forgotten,
    ...remains,
    ...(corrections.length > 0 && { corrections }),
    ...(echoes.length > 0 && { echoes }),
    ...(files.length > 0 && { files }),
    ...(warnings.length > 0 && { warning: warnings.join(" ") }),
  };
}

export function describeRemains({ corrections, echoes, files = [], backups, copies = [], warning }: Remains): string[] {
  const purging = (ids: string[]): string => `haima forget ${ids.join(" ")} --purge`;
  return [
    corrections && `Its other versions stay, and may hold the same text. To purge them: ${purging(corrections)}`,
    echoes &&
      `Later turns seem to repeat it, and stay. Read them with \`haima get\`. To purge them: ${purging(echoes)}`,
    ...files.map((path) => `The file that it was read from is not touched: ${path}`),
    ...backups.map((path) => `This backup may still hold the text. Delete it, and take a new one: ${path}`),
    ...copies.map(({ path, what, command }) =>
      command
        ? `The ${what} ${path} may still hold the text. To clean it: ${command}`
        : `This ${what} may still hold the text. Delete it: ${path}`,
    ),
    warning,
  ].filter((line) => line !== undefined);
}
