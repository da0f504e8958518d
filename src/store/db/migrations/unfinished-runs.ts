import type { Migration } from "./migration.ts";

export const unfinishedRuns: Migration = ({ text }) => [
  `create table unfinished_runs (key ${text} primary key, batch ${text} not null)`,
];
