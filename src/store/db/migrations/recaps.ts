import type { Migration } from "./migration.ts";

export const recaps: Migration = ({ int, text }) => [
  `create table touched (path ${text} not null, memory ${text} not null, name ${text} not null, primary key (path, memory))`,
  "create index touched_by_name on touched (name)",
  "create index touched_by_memory on touched (memory)",
  `create table usage (
    id ${text} primary key,
    time ${int} not null,
    kind ${text} not null,
    agent ${text} not null,
    project ${text},
    weak ${int} not null,
    tokens ${int} not null,
    query ${text})`,
  "create index usage_by_time on usage (time)",
  // Hosts' histories are read again from their start, which adds the work to the messages that are stored.
  "update files set fingerprint = null, cursor = null where cursor is not null",
];
