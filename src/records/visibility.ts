import { allOf, oneOf, raw, type Sql, sql } from "../db/sql.ts";
import type { Caller } from "../runtime/caller.ts";

/** `null` is the store's own upkeep, which sees everything. What it reads must never reach a caller. */
export type Viewer = Caller | null;

/**
 * The one rule for every read path, on any table with `agent`, `private` and `project` columns.
 * `byName` says that the caller named the row or its project, which opens an isolated project to someone who is
 * not working inside another.
 */
export function visibleTo(viewer: Viewer, table: string, byName = false): Sql {
  if (!viewer) return allOf();
  const row = raw(table);
  const { project } = viewer.place;
  const isolationApplies = viewer.projects?.length !== 1 && !(byName && project === undefined);
  return allOf(
    sql`${row}.private = 0 or ${row}.agent = ${viewer.agent}`,
    viewer.projects && sql`${row}.project ${oneOf(viewer.projects)}`,
    isolationApplies &&
      sql`${row}.project is null or ${row}.project = ${project ?? ""}
        or ${row}.project not in (select name from projects where isolated = 1)`,
  );
}
