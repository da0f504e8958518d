import { column, type Db } from "../db/database.ts";
import { allOf, oneOf, sql } from "../db/sql.ts";
import { memoriesMatching } from "../memories/filter.ts";
import { type Viewer, visibleTo } from "../records/visibility.ts";
import type { Category } from "../text/classify.ts";
import type { Link, LinkEnd } from "./link.ts";

export interface LinkFilter {
  ids?: string[];
  /** The conditions below are all on one end, whichever. */
  project?: string;
  topic?: string;
  /** An end with one of these ids or origins. */
  memories?: { ids: string[]; origins: string[] };
  withdrawn?: boolean;
}

/** A link is seen only by those who may see both its ends. */
export async function listLinks(db: Db, viewer: Viewer, filter: LinkFilter, limit = 1e9, offset = 0): Promise<Link[]> {
  const { ids, project, topic, memories } = filter;
  const end = allOf(
    project !== undefined && sql`e.project = ${project}`,
    topic !== undefined && sql`e.topic = ${topic}`,
    memories && sql`e.memory ${oneOf(memories.ids)} or e.origin ${oneOf(memories.origins)}`,
  );
  const byName = ids !== undefined || project !== undefined || memories !== undefined;
  const condition = allOf(
    !filter.withdrawn && sql`l.state = 'active'`,
    ids && sql`l.id ${oneOf(ids)}`,
    (project ?? topic ?? memories) !== undefined && sql`l.id in (select e.link from link_ends e where ${end})`,
    viewer !== null &&
      sql`2 = (select count(*) from link_ends e where e.link = l.id and ${visibleTo(viewer, "e", byName)}
        and (e.memory is null or exists (select 1 from memories m where m.id = e.memory
          and m.state in ('active', 'superseded') and ${visibleTo(viewer, "m", byName)})))`,
  );
  const links = await db.all<Omit<Link, "from" | "to">>(
    sql`select l.id, l.state, l.label, l.agent, l.created_at as "createdAt", l.updated_at as "updatedAt"
      from links l where ${condition} order by l.created_at, l.id limit ${limit} offset ${offset}`,
  );
  const rows = await db.all<LinkEnd & { link: string; side: number }>(
    sql`select link, side, project, topic, memory, origin from link_ends where link ${oneOf(links.map(({ id }) => id))}`,
  );
  const ends = new Map(rows.map(({ link, side, ...rest }) => [`${link} ${side}`, rest]));
  return links.map((link) => ({ ...link, from: ends.get(`${link.id} 0`)!, to: ends.get(`${link.id} 1`)! }));
}

export async function saveLink(
  tx: Db,
  { id, state, label, agent, createdAt, updatedAt, from, to }: Link,
): Promise<void> {
  await deleteLinks(tx, [id]);
  await tx.insert("links", [{ id, state, label, agent, created_at: createdAt, updated_at: updatedAt }]);
  await tx.insert(
    "link_ends",
    [from, to].map(({ project, topic, memory, origin }, side) => {
      return { link: id, side, private: 0, agent, project, topic, memory, origin };
    }),
  );
}

export async function deleteLinks(tx: Db, ids: string[]): Promise<void> {
  await tx.run(sql`delete from link_ends where link ${oneOf(ids)}`);
  await tx.run(sql`delete from links where id ${oneOf(ids)}`);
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
