import type * as z from "zod";
import { agents, registerAgentOperation, workingState } from "../agents/operations.ts";
import { backup, backups, restore } from "../backup/operations.ts";
import { exportRecords, exportStore } from "../exchange/export-operations.ts";
import { uploadForeign } from "../exchange/foreign/operation.ts";
import { importRecords, importStore } from "../exchange/import-operations.ts";
import { entities } from "../facts/entities-operation.ts";
import { facts } from "../facts/read-operation.ts";
import { correctFact, recordFact } from "../facts/write-operation.ts";
import { checkStore } from "../health/check-store.ts";
import { overview, whoami } from "../health/overview.ts";
import { init, reindex, status } from "../health/status.ts";
import { library, libraryExport, libraryImport } from "../library/operations.ts";
import { libraryReview, reviewEntry } from "../library/review-operations.ts";
import { link, links } from "../links/operations.ts";
import { forget } from "../memories/forget.ts";
import { get } from "../memories/get.ts";
import { memoryHistory } from "../memories/history.ts";
import { listMemoriesOperation, taxonomy } from "../memories/list.ts";
import { revise } from "../memories/revise.ts";
import { sonar } from "../memories/sonar.ts";
import { ingest, minedFiles, upload } from "../mining/operations.ts";
import { remember } from "../notes/remember.ts";
import { isolateProject, mergeProject } from "../projects/operations.ts";
import { recap } from "../recap/operation.ts";
import type { Warnings } from "../records/notice.ts";
import { batchPreviews } from "../records/previews.ts";
import { undo } from "../records/undo-operation.ts";
import type { Operation } from "../runtime/operation.ts";
import { benchmark } from "../search/benchmark-operation.ts";
import { search } from "../search/operation.ts";
import { settingsFile } from "../settings/file-operation.ts";
import { config } from "../settings/operation.ts";
import { sleepRun, sleepStatus } from "../sleep/history-operations.ts";
import { sleep, sleepActivity } from "../sleep/operations.ts";
import { reflect } from "../sleep/reflect-operation.ts";
import { replicas, stopSync, sync } from "../sync/operations.ts";
import { task } from "../tasks/operation.ts";
import { createToken, revoke, tokens } from "../tokens/operations.ts";
import { countRecall } from "../usage/operation.ts";
import { lintPages } from "../vault/lint-operation.ts";
import { correctPage, deletePage, movePage, readPage, writePage } from "../vault/page-operations.ts";
import { approveSkill, proposeSkill, skills } from "../vault/skill-operations.ts";
import { attachVault, detachVault, syncVault, vaults } from "../vault/vault-operations.ts";
import { embed, enableEmbeddings } from "../vectors/operations.ts";
import { wakeUp } from "../wake-up/operation.ts";
import { browse } from "./browse.ts";
import { CATALOGUE } from "./kinds.ts";
import { names } from "./names.ts";

/** Every operation by name. The commands, tools, routes and library methods are all derived from this. */
export const OPERATIONS = {
  search,
  get,
  browse,
  recap,
  count_recall: countRecall,
  remember,
  forget,
  revise,
  undo,
  ingest,
  upload,
  upload_foreign: uploadForeign,
  list_memories: listMemoriesOperation,
  taxonomy,
  mined_files: minedFiles,
  status,
  init,
  reindex,
  config,
  isolate_project: isolateProject,
  merge_project: mergeProject,
  facts,
  record_fact: recordFact,
  correct_fact: correctFact,
  task,
  sonar,
  entities,
  link,
  links,
  agents,
  register_agent: registerAgentOperation,
  working_state: workingState,
  wake_up: wakeUp,
  write_page: writePage,
  read_page: readPage,
  correct_page: correctPage,
  move_page: movePage,
  delete_page: deletePage,
  lint_pages: lintPages,
  vaults,
  attach_vault: attachVault,
  detach_vault: detachVault,
  sync_vault: syncVault,
  skills,
  propose_skill: proposeSkill,
  approve_skill: approveSkill,
  enable_embeddings: enableEmbeddings,
  embed,
  benchmark,
  sleep,
  sleep_status: sleepStatus,
  sleep_run: sleepRun,
  sleep_activity: sleepActivity,
  library,
  library_review: libraryReview,
  review_entry: reviewEntry,
  library_export: libraryExport,
  library_import: libraryImport,
  reflect,
  check_store: checkStore,
  backup,
  backups,
  restore,
  export: exportStore,
  export_records: exportRecords,
  import: importStore(CATALOGUE.kinds),
  import_records: importRecords,
  sync,
  replicas,
  stop_sync: stopSync,
  create_token: createToken,
  tokens,
  revoke_token: revoke,
  whoami,
  overview,
  names,
  memory_history: memoryHistory,
  batch_previews: batchPreviews,
  settings_file: settingsFile,
};

export type OperationName = keyof typeof OPERATIONS;
export type InputOf<Name extends OperationName> = z.input<(typeof OPERATIONS)[Name]["input"]>;
export type OutputOf<Name extends OperationName> = z.output<(typeof OPERATIONS)[Name]["output"]> & Warnings;

export function allOperations(): [name: OperationName, operation: Operation][] {
  return Object.entries(OPERATIONS) as unknown as [OperationName, Operation][];
}
