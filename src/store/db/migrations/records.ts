import type { Migration } from "./migration.ts";

const LATEST_TIME = Date.UTC(9999, 11, 31);
const EARLIEST_TIME = -62_135_596_800_000;

export const records: Migration = ({ text }) => [
  `alter table changes add column clock ${text}`,
  `alter table changes add column merged_clocks ${text}`,
  // The texts that the log refers to by their digests.
  `create table logged_texts (target ${text} not null, digest ${text} not null, value ${text} not null,
    primary key (target, digest))`,
  // That a batch was undone becomes an entry of the log, in the undo that first touched the same record.
  `insert into changes (seq, batch, kind, target, action, old_values, new_values)
    select (select max(seq) from changes) + row_number() over (order by b.seq),
      coalesce((select min(u.id) from batches u where u.seq = (select min(later.seq) from batches later
        where later.operation = 'undo' and later.seq > b.seq and exists (select 1 from changes own cross join changes other
          where own.batch = b.id and other.target = own.target and other.batch = later.id))), b.id),
      'batch', b.id, 'undo', '{"undone":false}', '{"undone":true}'
    from batches b where b.undone = 1`,
  "update counters set value = coalesce((select max(seq) from changes), value) where name = 'changes'",
  "alter table batches drop column undone",

  ...["from", "to"].flatMap((end, side) =>
    ["project", "topic", "memory", "origin"].flatMap((part) => [
      `alter table links add column ${end}_${part} ${text}`,
      `update links set ${end}_${part} = (select ${part} from link_ends where link = links.id and side = ${side})`,
      ...(part === "project" ? [] : [`create index links_by_${end}_${part} on links (${end}_${part})`]),
    ]),
  ),
  "drop table link_ends",

  `alter table library_entries add column superseded_by ${text}`,
  "create index library_entries_by_successor on library_entries (superseded_by) where superseded_by is not null",
  "create index facts_by_successor on facts (superseded_by) where superseded_by is not null",
  `create table corrections (corrected ${text} not null, memory ${text} not null, primary key (corrected, memory))`,
  "create index corrections_by_memory on corrections (memory)",

  `insert into jobs (name, holder, held_until) select 'vault:' || name, keeper, kept_until from vaults where keeper is not null`,
  "alter table vaults drop column keeper",
  "alter table vaults drop column kept_until",

  // Read again at the next look, since a heading alone does not make a tide.
  "update pages set stamp = '', digest = '' where type = 'tide' and stamp is not null",
  `update memories set private = 1, agent = 'user' where kind = 'page' and replace(source, '\\', '/') like '%/Pearl/proposed/%'
    and origin in (select id from pages where vault = 'Ocean')`,

  `update memories set time = stored_at where time not between ${EARLIEST_TIME} and ${LATEST_TIME}`,
];
