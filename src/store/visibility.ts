import type { Caller } from "../model/caller.ts";
import type { MemoryFilter } from "../model/memory.ts";
import { fold } from "../text/fold.ts";
import { allOf, oneOf, raw, type Sql, sql } from "./sql.ts";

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

function inProject({ project, global }: MemoryFilter): Sql | undefined {
  if (project === undefined) return global ? sql`m.project is null` : undefined;
  return global ? sql`m.project = ${project} or m.project is null` : sql`m.project = ${project}`;
}

/** The condition on `memories m` for what a viewer may see and asked for. */
export function memoriesMatching(viewer: Viewer, filter: MemoryFilter): Sql {
  const { ids, topic, category, kinds, agent, speaker, chat, source, tags = [], since, until, states } = filter;
  const byName = ids !== undefined || filter.project !== undefined || chat !== undefined;
  return allOf(
    states ? sql`m.state ${oneOf(states)}` : sql`m.state = 'active'`,
    visibleTo(viewer, "m", byName),
    inProject(filter),
    ids && sql`m.id ${oneOf(ids)}`,
    kinds && sql`m.kind ${oneOf(kinds)}`,
    topic !== undefined && sql`m.topic = ${topic}`,
    category !== undefined && sql`m.category = ${category}`,
    agent !== undefined && sql`m.agent = ${agent}`,
    speaker !== undefined && sql`m.folded_speaker = ${fold(speaker)}`,
    source !== undefined && sql`m.source = ${source}`,
    filter.pinned && sql`m.pinned = 1`,
    since !== undefined && sql`m.time >= ${since}`,
    until !== undefined && sql`m.time < ${until}`,
    chat !== undefined &&
      sql`m.conversation in (select id from conversations where id = ${chat} or folded_title = ${fold(chat)})`,
    ...tags.map((tag) => sql`m.num in (select memory from tags where tag = ${tag})`),
  );
}
