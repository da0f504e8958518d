import type { Migration } from "./migration.ts";

/** In the token's own row, so that whatever keeps, restores or deletes a token does the same to its limits. */
export const oauth: Migration = ({ int, text }) => [
  ...["client", "audience", "redirect", "challenge", "code", "refresh", "spent_refresh"].map(
    (column) => `alter table tokens add column ${column} ${text}`,
  ),
  `alter table tokens add column renewed_at ${int}`,
];
