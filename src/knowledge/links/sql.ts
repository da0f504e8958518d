import type { Category } from "../../base/text/classify.ts";
import { memoriesMatching } from "../../memory/memories/filter.ts";
import { column, type Db } from "../../store/db/database.ts";
import { allOf, oneOf, raw, sql } from "../../store/db/sql.ts";
import { selectRecords } from "../../store/records/rows.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { Link } from "./link.ts";
import { isShown, linkRecord } from "./record.ts";

export interface LinkFilter {
  ids?: string[];
  /** The conditions below are all on one end, whichever. */
  project?: string;
  topic?: string;
  /** An end with one of these ids or origins. */
  memories?: { ids: string[]; origins: string[] };
}

export function listLinks(db: Db, viewer: Caller, filter: LinkFilter, limit = 1e9, offset = 0): Promise<Link[]> {
  const { ids, project, topic, memories } = filter;
  const [from, to] = [raw("t.from_"), raw("t.to_")].map((end) =>
    allOf(
      project !== undefined && sql`${end}project = ${project}`,
      topic !== undefined && sql`${end}topic = ${topic}`,
      memories && sql`${end}memory ${oneOf(memories.ids)} or ${end}origin ${oneOf(memories.origins)}`,
    ),
  );
  const byName = ids !== undefined || project !== undefined || memories !== undefined;
  const condition = allOf(ids && sql`t.id ${oneOf(ids)}`, sql`(${from!}) or (${to!})`, isShown(viewer, byName));
  return selectRecords(db, linkRecord, sql`${condition} order by t.created_at, t.id limit ${limit} offset ${offset}`);
}

export function currentVersionIds(db: Db, origin: string): Promise<string[]> {
  return column(db, sql`select id from memories where origin = ${origin} and state = 'active'`);
}

export interface TopicShare {
  topic: string;
  project: string;
  category: Category;
  count: number;
  latest: number;
}

/** How many memories of each category each project holds under each topic. */
export function topicShares(db: Db, viewer: Viewer): Promise<TopicShare[]> {
  return db.all(sql`select m.topic, m.project, m.category, count(*) as count, max(m.time) as latest from memories m
    where m.project is not null and ${memoriesMatching(viewer, {})} group by 1, 2, 3 order by 1, 2, 3`);
}
