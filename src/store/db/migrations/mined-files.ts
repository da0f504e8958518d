import type { Migration } from "./migration.ts";

export const minedFiles: Migration = ({ int, text }) => [
  `create table file_holders (memory ${text} not null, machine ${text} not null, primary key (memory, machine))`,
  `create table path_rules (
    id ${text} primary key,
    state ${text} not null,
    agent ${text} not null,
    path ${text} not null,
    shared ${int} not null,
    machine ${text})`,
  "create index private_by_source on memories (source, agent) where private = 1 and source is not null",
];
