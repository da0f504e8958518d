import type { Migration } from "./migration.ts";

export const told: Migration = ({ int, text }) => [
  `create table told (
    id ${text} primary key,
    conversation ${text} not null,
    subagent ${text} not null,
    time ${int} not null,
    place ${int} not null,
    occasion ${text} not null,
    agent ${text} not null,
    project ${text},
    kind ${text} not null,
    target ${text},
    source ${text},
    said ${int},
    text ${text} not null,
    why ${text} not null,
    tokens ${int} not null)`,
  "create index told_by_conversation on told (conversation)",
  "create index told_by_time on told (time)",
  `create table dismissals (
    id ${text} primary key,
    state ${text} not null,
    reason ${text} not null,
    target ${text} not null,
    wording ${text},
    agent ${text} not null,
    project ${text},
    private ${int} not null,
    time ${int} not null)`,
  "create index dismissals_by_target on dismissals (target)",
];
