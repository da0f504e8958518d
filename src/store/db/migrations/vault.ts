import type { Migration } from "./migration.ts";

export const vault: Migration = ({ int, text }) => [
  // A deleted page keeps its row, without a stamp, so that it has the same history if it comes back.
  `create table pages (
    id ${text} primary key,
    vault ${text} not null,
    path ${text} not null,
    stamp ${text},
    digest ${text} not null,
    type ${text} not null,
    memory ${text} not null)`,
  "create unique index pages_by_path on pages (vault, path)",
  "create index pages_by_memory on pages (memory)",
  "create index pages_by_type on pages (type)",
  `create table page_names (page ${text} not null, name ${text} not null, primary key (page, name))`,
  "create index page_names_by_name on page_names (name)",
  `create table page_links (page ${text} not null, name ${text} not null, primary key (page, name))`,
  "create index page_links_by_name on page_links (name)",
  `create table page_citations (memory ${text} not null, page ${text} not null, primary key (memory, page))`,
  `create table vaults (name ${text} primary key, keeper ${text}, kept_until ${int} not null default 0, rules ${text})`,
  `create table page_queue (
    num ${int} primary key,
    vault ${text} not null,
    error ${text},
    batch ${text} not null,
    edit ${text} not null)`,
  // For wake-up, which then reads no more rows than it shows.
  "create index notes_by_time on memories (kind, project, time) where kind = 'note'",
  "create index notes_by_category on memories (kind, project, category, time) where kind = 'note'",
  "create index notes_critical on memories (project, importance, time) where kind = 'note' and importance >= 0.8",
  "create index pinned_by_project on memories (project, importance, time) where pinned = 1",
];
