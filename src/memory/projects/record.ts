import { fold } from "../../base/text/fold.ts";
import type { Db } from "../../store/db/database.ts";
import { allOf, oneOf, raw, sql } from "../../store/db/sql.ts";
import { field } from "../../store/records/field.ts";
import type { Fields, RecordKind } from "../../store/records/kind.ts";
import { catalogueOf, defineRecord, idOf } from "../../store/records/kind.ts";
import { columnOf, columnsOf, findRecords, fromRow, selectRecords } from "../../store/records/rows.ts";
import { EVERYTHING, registerProjects } from "../../store/records/visibility.ts";
import { amendAll, amendEach } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";

export interface Project {
  name: string;
  isolated: boolean;
  mergedInto: string | null;
}

const ORDINARY = { isolated: false, mergedInto: null };

/** A project's settings. The project itself comes into being with the first record that names it. */
export const projectRecord: RecordKind<Project> = defineRecord<Project>({
  name: "project",
  table: "projects",
  key: ["name"],
  fields: { name: field.key, isolated: field.flag.changing(), mergedInto: field.key.optional().changing() },
  seenBy: (viewer, table) => (viewer.projects ? sql`${raw(table)}.name ${oneOf(viewer.projects)}` : allOf()),
  absent: ORDINARY,
  changedAt: ({ isolated, mergedInto }) => (isolated || mergedInto !== null) && 0,
  exported({ viewer, project, share }) {
    const wanted = project
      ? [project]
      : (viewer.projects ?? (viewer.access === "owner" && !share ? undefined : [viewer.place.project ?? ""]));
    return allOf(
      sql`t.isolated = 1 or t.merged_into is not null or exists (select 1 from changes where target = t.name and kind = 'project')`,
      wanted && sql`coalesce(t.merged_into, t.name) ${oneOf(wanted)}`,
    );
  },
  insert: (tx, rows) =>
    tx.insert(
      "projects",
      rows.map((row) => ({ ...row, folded: fold(row.name as string) })),
    ),
});

export function listProjects(db: Db): Promise<(Project & { folded: string })[]> {
  return db
    .all<Fields>(sql`select ${columnsOf(projectRecord, "t")}, t.folded from projects t order by t.name`)
    .then((rows) => rows.map((row) => fromRow(projectRecord, row)));
}

export function changeProject(
  context: Context,
  name: string,
  action: string,
  patch: Partial<Project>,
): Promise<number> {
  return context.db.write(async (tx) => {
    await registerProjects(tx, [name]);
    return amendEach(
      context,
      tx,
      projectRecord,
      await findRecords(tx, projectRecord, EVERYTHING, [name]),
      action,
      patch,
    );
  });
}

/** Moves the records of every kind from one project to another. Returns how many of each kind there were. */
export async function moveRecords(context: Context, from: string, into: string): Promise<Record<string, number>> {
  const moved: Record<string, number> = {};
  for (const kind of (await catalogueOf(context)).kinds) {
    for (const { name } of kind.columns.filter(({ isProject, isChanging }) => isProject && isChanging)) {
      const records = await selectRecords<Fields>(context.db, kind, sql`t.${columnOf(kind, name)} = ${from}`, "heads");
      const ids = records.map((record) => idOf(kind, record));
      moved[kind.name] = (moved[kind.name] ?? 0) + (await amendAll(context, kind, ids, "update", { [name]: into }));
    }
  }
  return moved;
}
