import type { Migration } from "./migration.ts";

/** Parallel sessions of one application each hold secrets of their own, so a token from OAuth has several. */
export const tokenSecrets: Migration = ({ int, text }) => [
  `create table token_secrets (
    digest ${text} primary key,
    token ${text} not null,
    purpose ${text} not null,
    issued_at ${int} not null,
    spent_at ${int})`,
  "create index token_secrets_by_token on token_secrets (token, issued_at)",
  ...[
    ["digest", "access", "null"],
    ["refresh", "refresh", "null"],
    ["spent_refresh", "refresh", "renewed_at"],
  ].map(
    ([column, purpose, spent]) => `insert into token_secrets (digest, token, purpose, issued_at, spent_at)
      select ${column}, id, '${purpose}', renewed_at, cast(${spent} as ${int}) from tokens
      where client is not null and renewed_at is not null and ${column} is not null`,
  ),
  "update tokens set digest = id where client is not null",
  "alter table tokens drop column refresh",
  "alter table tokens drop column spent_refresh",
];
