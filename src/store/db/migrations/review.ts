import type { Migration } from "./migration.ts";

export const review: Migration = ({ text }) => [
  `alter table library_entries add column doubt ${text}`,
  `alter table library_entries add column disputed_by ${text}`,
];
