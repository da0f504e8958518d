import { agentRecord, workingStateRecord } from "../agents/record.ts";
import { factRecord } from "../facts/record.ts";
import { mergeRecord } from "../facts/table.ts";
import { entryRecord } from "../library/record.ts";
import { citationRecord } from "../library/tables.ts";
import { linkRecord } from "../links/record.ts";
import { memoryRecord } from "../memories/record.ts";
import { projectRecord } from "../projects/record.ts";
import type { Catalogue, RecordKind } from "../records/kind.ts";
import { claimsOfMemories } from "../sleep/sql.ts";
import { taskRecord } from "../tasks/record.ts";
import { queriesOfRecords } from "../usage/queries.ts";
import { pageRecord } from "../vault/record.ts";
import { vectorsOfMemories } from "../vectors/purge.ts";

/** Every kind of record, each after those that it derives from. */
const kinds: RecordKind[] = [
  projectRecord,
  memoryRecord,
  agentRecord,
  workingStateRecord,
  factRecord,
  mergeRecord,
  linkRecord,
  taskRecord,
  pageRecord,
  entryRecord,
  citationRecord,
];

// Vectors come first, as they are found through a memory's passages.
export const CATALOGUE: Catalogue = {
  kinds,
  dependents: [vectorsOfMemories, claimsOfMemories, queriesOfRecords, ...kinds],
};
