import type { Migration } from "./migration.ts";

/** Whose a purged record was, as digests, so that an export of one project or agent holds no other's tombstones. */
export const tombstones: Migration = ({ int, text }) => [
  `alter table tombstones add column of_project ${text}`,
  `alter table tombstones add column of_agent ${text}`,
  `alter table tombstones add column private ${int} not null default 0`,
];
