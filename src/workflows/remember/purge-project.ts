import { readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { projectFolder } from "../../knowledge/vault/names.ts";
import { oceanOf } from "../../knowledge/vault/vaults.ts";
import { listProjects } from "../../memory/projects/record.ts";
import { column, type Db } from "../../store/db/database.ts";
import { joinSql, oneOf, raw, type Sql, sql } from "../../store/db/sql.ts";
import { catalogueOf, type Dependent, type RecordKind } from "../../store/records/kind.ts";
import { blankChanges, listChanges } from "../../store/records/log.ts";
import { isPurgeable } from "../../store/records/purge.ts";
import { columnOf, seenBy } from "../../store/records/rows.ts";
import { projectDigest, purgeTimes, saveTombstones } from "../../store/records/tombstones.ts";
import { EVERYTHING, type Viewer } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";

/** A team's folder is set up for its project by name, and goes on working. */
const KEEP_THE_NAME = ["sync_folders"];

/** For each kind that can belong to a project: the rest of a query for those in this one that the viewer may see. */
async function recordsIn(context: Context, viewer: Viewer, project: string): Promise<[RecordKind, Sql][]> {
  return (await catalogueOf(context)).kinds.flatMap((kind): [RecordKind, Sql][] => {
    const tests = kind.columns.flatMap(({ name, isProject }) =>
      isProject ? sql`t.${columnOf(kind, name)} = ${project}` : [],
    );
    if (tests.length === 0) return [];
    return [
      [kind, sql`from ${raw(kind.table)} as t where (${joinSql(tests, " or ")}) and ${seenBy(kind, viewer, true)}`],
    ];
  });
}

/** The ids of a project's records of every kind, in any state. */
export async function idsInProject(context: Context, viewer: Viewer, project: string): Promise<string[]> {
  let ids: string[] = [];
  for (const [kind, rest] of await recordsIn(context, viewer, project))
    if (isPurgeable(kind))
      ids = ids.concat(await column(context.db, sql`select t.${columnOf(kind, kind.key[0]!)} ${rest}`));
  return ids;
}

/** Deletes what has no id to be purged by, and leaves the tombstone by which every store drops the name. */
export async function entombProject(context: Context, project: string): Promise<void> {
  const { db, caller, batch } = context;
  const rests = await recordsIn(context, caller, project);
  const isIsolated = (await listProjects(db)).some(({ name, isolated }) => name === project && isolated);
  const digests = [projectDigest(project), ...(isIsolated ? [projectDigest(project, "isolated")] : [])];
  await db.write(async (tx) => {
    for (const [kind, rest] of rests) if (!kind.isLogged) await tx.run(sql`delete ${rest}`);
    await saveTombstones(
      tx,
      digests.map((digest) => ({ digest, time: batch.time, of: { project } })),
    );
  });
}

function removeIfEmpty(folder: string): void {
  try {
    for (const name of readdirSync(folder)) removeIfEmpty(join(folder, name));
    rmdirSync(folder);
  } catch {
    // It is a file, holds one, or was never made.
  }
}

async function dropName(context: Context, tx: Db, tables: string[], names: string[]): Promise<void> {
  for (const [, rest] of await recordsIn(context, EVERYTHING, names[0]!))
    if ((await tx.all(sql`select 1 ${rest} limit 1`)).length > 0) return;
  // No record is left in it, so these rows are derived.
  for (const table of tables) await tx.run(sql`delete from ${raw(table)} where project ${oneOf(names)}`);
  await tx.run(sql`delete from projects where name ${oneOf(names)}`);
  await blankChanges(tx, names);
  await tx.run(sql`delete from changes where target ${oneOf(names)} and kind = 'project'`);
  for (const parent of ["Currents", "Library/projects"])
    removeIfEmpty(join(oceanOf(context.config).root, parent, projectFolder(names[0]!)));
}

/** A purged project's name goes with its last record, in this store, in its backups and in the stores that it syncs with. */
export const namesOfProjects: Dependent = {
  async afterPurge(context) {
    const { db } = context;
    const projects = await listProjects(db);
    const times = await purgeTimes(
      db,
      projects.map(({ name }) => projectDigest(name)),
    );
    for (const { name } of projects.filter((project) => times.has(projectDigest(project.name)))) {
      const [setUp] = await listChanges(db, { targets: [name], kind: "project" }, "newest", 1);
      if (setUp && setUp.time > times.get(projectDigest(name))!) continue;
      const names = [name, ...projects.flatMap((other) => (other.mergedInto === name ? other.name : []))];
      const tables = (await db.tablesWith("project")).filter((table) => !KEEP_THE_NAME.includes(table));
      await db.write((tx) => dropName(context, tx, tables, names));
    }
    return undefined;
  },
};
