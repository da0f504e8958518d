import { existsSync, statSync } from "node:fs";
import { DAY } from "../../base/durations.ts";
import { oneLine } from "../../base/text/inert.ts";
import { objectOf, stringOf, tryJson } from "../../outside/sources/json.ts";
import { scalar } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isWithin } from "../../store/runtime/folder-project.ts";
import { findRepository } from "../../store/runtime/place.ts";

/** After working this long under the new name, the user has chosen to keep the two apart. */
const REMINDED_FOR = 30 * DAY;

/**
 * A project is named after its remote, so a new remote starts an empty one. This is the project whose latest memory was
 * made in the caller's repository, while that had another name.
 */
async function formerName({ db, caller, now }: Context): Promise<string | undefined> {
  const { directory, project } = caller.place;
  if (!directory || !project || caller.projects) return undefined;
  // A server cannot see its client's disk, and goes by the folder's name alone.
  const here = existsSync(directory) ? findRepository(directory) : undefined;
  if (here && here.project !== project) return undefined;
  const latest = await db.all<{ name: string; context: string; stored: number }>(
    sql`select p.name, m.context, m.stored_at as stored from projects p cross join memories m
      where p.name <> ${project} and p.name like '%/%' and p.merged_into is null and m.num = (
        select num from memories where project = p.name and state = 'active' and kind in ('note', 'message')
          and (private = 0 or agent = ${caller.agent}) order by time desc limit 1)
      order by m.stored_at desc`,
  );
  const old = latest.find(({ name, context, stored }) => {
    const { directory: made, repository = name } = objectOf(tryJson(context ?? ""));
    const folder = stringOf(made);
    if (!folder || repository !== name || !isWithin(folder, here?.root ?? directory)) return false;
    if (!here) return folder === directory;
    // Another repository may since have been cloned into the same folder, or may lie within this one.
    const isSame = name === here.root || statSync(here.gitFolder).birthtimeMs <= stored;
    return isSame && (!existsSync(folder) || findRepository(folder)?.root === here.root);
  });
  if (!old) return undefined;
  const settled = sql`select 1 from memories where project = ${project}
    and time > ${old.stored} and time < ${now() - REMINDED_FOR} limit 1`;
  return (await scalar(db, settled)) === undefined ? old.name : undefined;
}

/** One line for wake-up and `status`. */
export async function renamingWarning(context: Context): Promise<string | undefined> {
  const old = await formerName(context);
  const word = old && (/^[\w./@-]+$/.test(old) ? old : `'${old.replaceAll("'", "'\\''")}'`);
  return (
    old &&
    oneLine(`This folder's earlier memories are under its old name. Join them with \`haima project merge ${word}\`.`)
  );
}
