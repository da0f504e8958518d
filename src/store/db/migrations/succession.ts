import type { Migration } from "./migration.ts";

/** Both tables are derived and hold no text. Each store's sleep fills its own. */
export const succession: Migration = ({ int, text }) => [
  `create table entry_keys (key ${int} not null, time ${int} not null, entry ${text} not null, primary key (key, time, entry))`,
  "create index entry_keys_by_entry on entry_keys (entry)",
  `create table overruled_notes (
    note ${text} not null,
    start ${int} not null,
    length ${int} not null,
    by_memory ${text} not null,
    by_entry ${text},
    primary key (note, start, by_memory))`,
];
