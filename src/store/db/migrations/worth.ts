import type { Migration } from "./migration.ts";

export const worth: Migration = ({ int, real, text }) => [
  `alter table library_entries add column strength ${real}`,
  // Derived, and without text: where in a message the user asked for a chore, by a hash of its words.
  `create table chores (
    memory ${text} not null,
    chore ${text} not null,
    start ${int} not null,
    length ${int} not null,
    primary key (memory, chore))`,
];
