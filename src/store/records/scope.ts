import { allOf, joinSql, oneOf, raw, type Sql, sql } from "../db/sql.ts";
import type { RecordKind, Scope } from "./kind.ts";
import { REPLICA } from "./visibility.ts";

export const HIDDEN = ["withdrawn", "forgotten", "removed"];
const TAKEN_BACK = [...HIDDEN, "superseded"];

/** An owner's export holds the isolated projects too, wherever it is run: one without them would look whole. */
function seenInExport({ viewer, project, share }: Scope, rule: RecordKind["seenBy"], table: string): Sql {
  if (viewer === REPLICA && !share) return allOf();
  const isWhole = viewer.access === "owner" && !share;
  // No agent has an empty name, so nothing private passes.
  const reader = { ...viewer, ...(share && { agent: "" }), ...(viewer.access === "owner" && { place: {} }) };
  return rule(reader, table, isWhole || project !== undefined);
}

/** The condition on a kind's table, under the name `table`, for what an export holds. */
export function inScope(kind: RecordKind, scope: Scope, table: string): Sql {
  const { project, agent, share } = scope;
  const named = (column: string): Sql => raw(`${table}."${column}"`);
  const projects = kind.columns.flatMap(({ isProject, column }) => (isProject ? named(column) : []));
  const any = (conditions: Sql[]): Sql => joinSql([sql`1 = 0`, ...conditions], " or ");
  return allOf(
    seenInExport(scope, kind.seenBy, table),
    project !== undefined && projects.length > 0 && any(projects.map((column) => sql`${column} = ${project}`)),
    agent !== undefined && "agent" in kind.fields && sql`${named("agent")} = ${agent}`,
    share && allOf(...projects.map((column) => sql`${column} is not null`)),
    share && !share.isTeam && "state" in kind.fields && sql`not ${named("state")} ${oneOf(TAKEN_BACK)}`,
  );
}
