import type { Migration } from "./migration.ts";

export const endUsers: Migration = ({ int, text }) => [
  // Each has a store of their own. `name` is a digest, so that this list holds no id.
  `create table end_users (name ${text} primary key, stamp ${text} not null, written_at ${int} not null, due_at ${int})`,
  "create index end_users_due on end_users (due_at) where due_at is not null",
  `alter table tokens add column end_user ${text}`,
  `alter table tokens add column end_user_store ${text}`,
  `alter table tokens add column reads_common ${int} not null default 0`,
];
