import type { Migration } from "./migration.ts";

export const vectors: Migration = ({ int, text, blob }) => [
  // At most one row, so that a store never holds the vectors of two models.
  `create table vector_space (
    model ${text} primary key,
    stamp ${text} not null,
    dimensions ${int} not null,
    decoys ${blob} not null)`,
  // Filled in the order of passages. One that the model refused has a reason in place of a vector.
  `create table vectors (passage ${int} primary key, refusal ${text}, vector ${blob})`,
  "create index vectors_refused on vectors (passage) where refusal is not null",
];
