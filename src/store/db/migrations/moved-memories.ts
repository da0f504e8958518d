import type { Migration } from "./migration.ts";

export const movedMemories: Migration = ({ int }) => [
  // The memories whose project may differ from the one in the keyword index. Moves are numbered in order.
  `create table moved_memories (memory ${int} primary key, move ${int} not null)`,
  "create index moved_memories_in_order on moved_memories (move)",
  `insert into moved_memories (memory, move) select distinct m.num, 0 from changes c cross join memories m
    where c.kind = 'memory' and c.action <> 'add' and c.new_values like '%"project"%' and m.id = c.target`,
];
