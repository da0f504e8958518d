import { fold } from "../../base/text/fold.ts";
import type { Sql } from "../../store/db/sql.ts";
import { allOf, oneOf, sql } from "../../store/db/sql.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import { visibleTo } from "../../store/records/visibility.ts";
import type { MemoryFilter } from "./memory.ts";
import { concernsFile, isOnBranch } from "./touched.ts";

function inProject({ project, global }: MemoryFilter): Sql | undefined {
  if (project === undefined) return global ? sql`m.project is null` : undefined;
  return global ? sql`m.project = ${project} or m.project is null` : sql`m.project = ${project}`;
}

/** Steps outnumber all else, so a list or a count leaves them out unless it names their kind or their ids. */
export function stepsIfAsked(filter: MemoryFilter): MemoryFilter {
  return filter.kinds || filter.ids ? filter : { ...filter, withoutSteps: true };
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
    filter.withoutSteps && sql`m.kind <> 'step'`,
    topic !== undefined && sql`m.topic = ${topic}`,
    category !== undefined && sql`m.category = ${category}`,
    agent !== undefined && sql`m.agent = ${agent}`,
    speaker !== undefined && sql`m.folded_speaker = ${fold(speaker)}`,
    source !== undefined && sql`m.source = ${source}`,
    filter.file !== undefined && concernsFile(filter.file),
    filter.branch !== undefined && isOnBranch(filter.branch),
    filter.pinned && sql`m.pinned = 1`,
    since !== undefined && sql`m.time >= ${since}`,
    until !== undefined && sql`m.time < ${until}`,
    chat !== undefined &&
      sql`m.conversation in (select id from conversations where id = ${chat} or folded_title = ${fold(chat)})`,
    ...tags.map((tag) => sql`m.num in (select memory from tags where tag = ${tag})`),
  );
}

/** A memory `m` still says what it said: it was not forgotten or corrected, though its file or page may have been edited. */
export const STANDS: Sql = sql`(m.state = 'active' or m.state = 'superseded' and (m.origin is not null or m.kind <> 'note' or m.superseded_by is not null)
  and not exists (select 1 from memories later where later.id = m.superseded_by
    and coalesce(later.origin, '') <> coalesce(m.origin, '-') and later.text <> m.text))`;

/** The column holds no id, or that of a memory `m` that meets the condition. */
export function restsOnMemory(id: Sql, condition: Sql): Sql {
  return sql`(${id} is null or exists (select 1 from memories m where m.id = ${id} and ${condition}))`;
}
