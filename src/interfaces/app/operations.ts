import type * as z from "zod";
import { agents, registerAgentOperation, workingState } from "../../knowledge/agents/operations.ts";
import { correctFact } from "../../knowledge/facts/correct.ts";
import { entities } from "../../knowledge/facts/entities-operation.ts";
import { facts } from "../../knowledge/facts/read-operation.ts";
import { recordFact } from "../../knowledge/facts/write-operation.ts";
import { lessons, reviseLesson } from "../../knowledge/lessons/operations.ts";
import { library, libraryExport, libraryImport } from "../../knowledge/library/operations.ts";
import {
  libraryEntry,
  libraryOvertaken,
  libraryReview,
  reviewEntry,
} from "../../knowledge/library/review-operations.ts";
import { link, links } from "../../knowledge/links/operations.ts";
import { task } from "../../knowledge/tasks/operation.ts";
import { lintPages } from "../../knowledge/vault/lint-operation.ts";
import { correctPage, deletePage, movePage, readPage, writePage } from "../../knowledge/vault/page-operations.ts";
import { approveSkill, proposeSkill, skills } from "../../knowledge/vault/skill-operations.ts";
import { attachVault, detachVault, syncVault, vaults } from "../../knowledge/vault/vault-operations.ts";
import { get } from "../../memory/memories/get.ts";
import { memoryHistory } from "../../memory/memories/history.ts";
import { listMemoriesOperation, taxonomy } from "../../memory/memories/list.ts";
import { sonar } from "../../memory/memories/sonar.ts";
import { isolateProject, mergeProject } from "../../memory/projects/operations.ts";
import { embed, enableEmbeddings } from "../../memory/vectors/operations.ts";
import { recap } from "../../recall/recap/operation.ts";
import { benchmark } from "../../recall/search/benchmark-operation.ts";
import { search } from "../../recall/search/operation.ts";
import { recall } from "../../recall/unasked/operations.ts";
import { dismiss, told } from "../../recall/unasked/review-operations.ts";
import { transcript } from "../../recall/unasked/transcript.ts";
import { wakeUp } from "../../recall/wake-up/operation.ts";
import type { Warnings } from "../../store/records/notice.ts";
import { batchPreviews } from "../../store/records/previews.ts";
import { undo } from "../../store/records/undo-operation.ts";
import type { Operation } from "../../store/runtime/operation.ts";
import { backup, backups, restore } from "../../workflows/backup/operations.ts";
import { settingsFile } from "../../workflows/configure/file-operation.ts";
import { config } from "../../workflows/configure/operation.ts";
import { createToken, revoke, tokens } from "../../workflows/credentials/operations.ts";
import { eraseUser } from "../../workflows/end-users/erase.ts";
import { checkStore } from "../../workflows/health/check-store.ts";
import { overview, whoami } from "../../workflows/health/overview.ts";
import { init, reindex, status } from "../../workflows/health/status.ts";
import { exportRecords, exportStore } from "../../workflows/import-export/export-operations.ts";
import { uploadForeign } from "../../workflows/import-export/foreign/operation.ts";
import { importRecords, importStore } from "../../workflows/import-export/import-operations.ts";
import { ingest, minedFiles, upload } from "../../workflows/mining/operations.ts";
import { addMessages } from "../../workflows/remember/add-messages.ts";
import { forget } from "../../workflows/remember/forget.ts";
import { remember } from "../../workflows/remember/remember.ts";
import { revise } from "../../workflows/remember/revise.ts";
import { sleepRun, sleepStatus } from "../../workflows/sleep/history-operations.ts";
import { learnt } from "../../workflows/sleep/learnt-operation.ts";
import { sleep, sleepActivity } from "../../workflows/sleep/operations.ts";
import { reflect } from "../../workflows/sleep/reflect-operation.ts";
import { conflicts } from "../../workflows/sync/conflicts.ts";
import { replicas, stopSync, sync } from "../../workflows/sync/operations.ts";
import { browse } from "./browse.ts";
import { CATALOGUE } from "./kinds.ts";
import { names } from "./names.ts";

/** Every operation by name. The commands, tools, routes and library methods are all derived from this. */
export const OPERATIONS = {
  search,
  get,
  browse,
  recap,
  recall,
  dismiss,
  told,
  lessons,
  revise_lesson: reviseLesson,
  remember,
  add_messages: addMessages,
  forget,
  erase_user: eraseUser,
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
  learnt,
  sleep_activity: sleepActivity,
  library,
  library_review: libraryReview,
  library_overtaken: libraryOvertaken,
  library_entry: libraryEntry,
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
  conflicts,
  stop_sync: stopSync,
  create_token: createToken,
  tokens,
  revoke_token: revoke,
  whoami,
  overview,
  names,
  transcript,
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

/** Those that programs are promised. */
export function publicOperations(): [name: OperationName, operation: Operation][] {
  return allOperations().filter(([, { internal }]) => !internal);
}
