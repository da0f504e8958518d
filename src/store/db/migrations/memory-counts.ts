import type { Migration } from "./migration.ts";

export const memoryCounts: Migration = ({ int, text }) => [
  // The active memories of each sort. A global one has the project ''.
  `create table memory_counts (
    project ${text} not null,
    topic ${text} not null,
    category ${text} not null,
    agent ${text} not null,
    kind ${text} not null,
    private ${int} not null,
    count ${int} not null,
    latest ${int} not null,
    primary key (project, topic, category, agent, kind, private))`,
  // For a sort's last time, once its latest memory has left it.
  `create index memories_by_sort on memories (coalesce(project, ''), topic, category, agent, kind, private, time)
    where state = 'active'`,
  `insert into memory_counts (project, topic, category, agent, kind, private, count, latest)
    select coalesce(project, ''), topic, category, agent, kind, private, count(*), max(time) from memories
    where state = 'active' group by coalesce(project, ''), topic, category, agent, kind, private`,
];
