import { agentRecord, workingStateRecord } from "../../knowledge/agents/record.ts";
import { factRecord } from "../../knowledge/facts/record.ts";
import { mergeRecord } from "../../knowledge/facts/table.ts";
import { lessonNoteRecord } from "../../knowledge/lessons/record.ts";
import { lessonsOfMemories } from "../../knowledge/lessons/upkeep.ts";
import { entryRecord } from "../../knowledge/library/record.ts";
import { citationRecord } from "../../knowledge/library/tables.ts";
import { linkRecord } from "../../knowledge/links/record.ts";
import { taskRecord } from "../../knowledge/tasks/record.ts";
import { pageRecord } from "../../knowledge/vault/record.ts";
import { pathRuleRecord } from "../../memory/memories/path-rules.ts";
import { memoryRecord } from "../../memory/memories/record.ts";
import { projectRecord } from "../../memory/projects/record.ts";
import { vectorsOfMemories } from "../../memory/vectors/purge.ts";
import { dismissalRecord } from "../../recall/unasked/dismissal.ts";
import { linesToldOfRecords } from "../../recall/unasked/purge.ts";
import { queriesOfRecords } from "../../recall/usage/queries.ts";
import type { Catalogue, RecordKind } from "../../store/records/kind.ts";
import { backupsOfRecords } from "../../workflows/backup/clean.ts";
import { storesOfEndUsers } from "../../workflows/end-users/erase.ts";
import { holdersOfFiles } from "../../workflows/mining/holders.ts";
import { namesOfProjects } from "../../workflows/remember/purge-project.ts";
import { claimsOfMemories } from "../../workflows/sleep/sql.ts";
import { purgesOfTeammates } from "../../workflows/sync/hiding.ts";

/** Every kind of record, each after those that it derives from. */
const kinds: RecordKind[] = [
  projectRecord,
  pathRuleRecord,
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
  lessonNoteRecord,
  dismissalRecord,
];

// Vectors come first, as they are found through a memory's passages. Backups come last, as they take every tombstone.
export const CATALOGUE: Catalogue = {
  kinds,
  dependents: [
    vectorsOfMemories,
    claimsOfMemories,
    lessonsOfMemories,
    queriesOfRecords,
    linesToldOfRecords,
    ...kinds,
    holdersOfFiles,
    purgesOfTeammates,
    namesOfProjects,
    storesOfEndUsers,
    backupsOfRecords,
  ],
};
