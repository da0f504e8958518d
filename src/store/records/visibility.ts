import { fold } from "../../base/text/fold.ts";
import type { Db } from "../db/database.ts";
import type { Sql } from "../db/sql.ts";
import { allOf, oneOf, raw, sql } from "../db/sql.ts";
import type { Caller } from "../runtime/caller.ts";
import type { Scope } from "./kind.ts";
import { projectDigest } from "./tombstones.ts";

/** The viewer for the store's own upkeep, which sees everything. What it reads must never reach a caller. */
export const EVERYTHING = "everything";
export type Viewer = Caller | typeof EVERYTHING;

/** Sync, which carries every agent's private records to the same person's other stores, and writes what they send. */
export const REPLICA: Caller = { agent: "sync", access: "owner", connection: "sync", place: {} };

/**
 * Whether the project in a column is open to a viewer. `byName` says that the caller named the row or its project,
 * which opens an isolated project to someone who is not working inside another.
 */
export function projectOpenTo(viewer: Caller, column: Sql, byName: boolean): Sql {
  if (viewer.isKeptFromIsolated)
    return sql`(${column} is null or ${column} not in (select name from projects where isolated = 1))`;
  const { project } = viewer.place;
  const isolationApplies = viewer.projects?.length !== 1 && !(byName && project === undefined);
  return allOf(
    viewer.projects && sql`${column} ${oneOf(viewer.projects)}`,
    isolationApplies &&
      sql`${column} is null or ${column} = ${project ?? ""} or ${column} not in (select name from projects where isolated = 1)`,
  );
}

/** The one rule for every read path, on any table with `agent`, `private` and `project` columns. */
export function visibleTo(viewer: Viewer, table: string, byName = false): Sql {
  if (viewer === EVERYTHING) return allOf();
  const row = raw(table);
  return sql`(${row}.private = 0 or ${row}.agent = ${viewer.agent}) and ${projectOpenTo(viewer, sql`${row}.project`, byName)}`;
}

/** For records that span projects, and so are hidden from a token that is limited to some. */
export function seenByUnlimited({ projects }: Caller): Sql {
  return projects ? sql`1 = 0` : allOf();
}

/** For their `exported`: they belong to no one project. */
export function inWholeExports({ project, share }: Scope): Sql {
  return project !== undefined || share ? sql`1 = 0` : allOf();
}

/** A project comes into being with the first record that names it. One that was isolated when it was purged is so again. */
export async function registerProjects(tx: Db, names: string[]): Promise<void> {
  for (const name of new Set(names)) {
    const wasIsolated = sql`(select count(*) from tombstones where digest = ${projectDigest(name, "isolated")})`;
    await tx.run(sql`insert into projects (name, folded, isolated) values (${name}, ${fold(name)}, ${wasIsolated})
      on conflict (name) do nothing`);
  }
}
