import type { Migration } from "./migration.ts";

export const server: Migration = ({ int, text }) => [
  `create table jobs (
    name ${text} primary key,
    holder ${text},
    held_until ${int} not null default 0,
    watermark ${text},
    last_run ${int},
    last_error ${text},
    failures ${int} not null default 0)`,
  `create table tokens (
    id ${text} primary key,
    digest ${text} not null,
    agent ${text} not null,
    access ${text} not null,
    projects ${text},
    tools ${text},
    label ${text},
    created_at ${int} not null,
    expires_at ${int},
    revoked_at ${int})`,
  "create unique index tokens_by_digest on tokens (digest)",
];
