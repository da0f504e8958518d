import type { Migration } from "./migration.ts";

// These are in the store, so that restoring a backup also takes back what was sent and read since.
export const sync: Migration = ({ int, text }) => [
  `create table sync_folders (
    id ${text} primary key,
    path ${text} not null,
    project ${text},
    conversations ${int} not null,
    plain ${int} not null,
    replica ${text} not null,
    place ${text} not null,
    sent ${int} not null,
    cursor ${text},
    batch ${text},
    purges ${text} not null,
    waiting ${int} not null,
    synced_at ${int},
    error ${text})`,
  `create table sync_parcels (
    folder ${text} not null,
    id ${text} not null,
    state ${text} not null,
    place ${int} not null,
    bytes ${int} not null,
    clean ${int} not null,
    early ${int} not null,
    time ${int} not null,
    missed_at ${int},
    primary key (folder, id))`,
  `create table sync_marks (
    folder ${text} not null,
    sort ${text} not null,
    digest ${text} not null,
    time ${int} not null,
    primary key (folder, sort, digest))`,
  `create table sync_replicas (
    folder ${text} not null,
    id ${text} not null,
    name ${text} not null,
    heard ${int} not null,
    primary key (folder, id))`,
];
