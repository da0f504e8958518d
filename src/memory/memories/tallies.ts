import type { Db } from "../../store/db/database.ts";
import { raw, sql } from "../../store/db/sql.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import { EACH_MEMORY, isCounted, KEPT_COUNTS } from "./counts.ts";
import { memoriesMatching, stepsIfAsked } from "./filter.ts";
import type { MemoryFilter } from "./memory.ts";

const GROUPINGS = {
  project: "m.project",
  topic: "m.topic",
  category: "m.category",
  kind: "m.kind",
  state: "m.state",
  agent: "m.agent",
  speaker: "m.speaker",
  source: "m.source",
  conversation: "m.conversation",
  tag: "t.tag",
};

export type Grouping = keyof typeof GROUPINGS;

const KEPT: Grouping[] = ["project", "topic", "category", "kind", "agent"];

export interface Tally {
  name: string | null;
  count: number;
  latest: number;
}

/** How many memories each project, topic and so on holds: the largest first, but conversations by recency. */
export function tally(
  db: Db,
  viewer: Viewer,
  filter: MemoryFilter,
  by: Grouping,
  limit = 1_000,
  offset = 0,
): Promise<Tally[]> {
  const name = raw(GROUPINGS[by]);
  const { table, count } = KEPT.includes(by) && isCounted(filter) ? KEPT_COUNTS : EACH_MEMORY;
  return db.all(sql`select ${name} as name, ${count} as count, max(m.time) as latest
    from ${table} ${by === "tag" ? sql`join tags t on t.memory = m.num` : sql``}
    where ${memoriesMatching(viewer, stepsIfAsked(filter))} ${by === "project" ? sql`` : sql`and ${name} is not null`}
    group by ${name} order by ${raw(by === "conversation" ? "3" : "2")} desc, 1 nulls first limit ${limit} offset ${offset}`);
}
