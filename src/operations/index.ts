import type * as z from "zod";
import type { Warnings } from "../model/notice.ts";
import { browse } from "./browse.ts";
import { config } from "./config.ts";
import { uploadForeign } from "./foreign.ts";
import { forget, revise } from "./forget.ts";
import { get } from "./get.ts";
import { hostsOperations } from "./hosts/index.ts";
import { ingest, minedFiles, upload } from "./ingest.ts";
import { listMemoriesOperation, taxonomy } from "./inventory.ts";
import { knowledgeOperations } from "./knowledge/index.ts";
import { meaningOperations } from "./meaning/index.ts";
import type { Operation } from "./operation.ts";
import { panelOperations } from "./panel/index.ts";
import { isolateProject, mergeProject } from "./project.ts";
import { remember } from "./remember.ts";
import { search } from "./search.ts";
import { serverOperations } from "./server/index.ts";
import { sleepOperations } from "./sleep/index.ts";
import { init, reindex, status } from "./status.ts";
import { transferOperations } from "./transfer/index.ts";
import { undo } from "./undo.ts";
import { vaultOperations } from "./vault/index.ts";

/** Every operation by name. The commands, tools, routes and library methods are all derived from this. */
export const OPERATIONS = {
  search,
  get,
  browse,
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
  ...knowledgeOperations,
  ...vaultOperations,
  ...meaningOperations,
  ...sleepOperations,
  ...hostsOperations,
  ...transferOperations,
  ...serverOperations,
  ...panelOperations,
};

export type OperationName = keyof typeof OPERATIONS;
export type InputOf<Name extends OperationName> = z.input<(typeof OPERATIONS)[Name]["input"]>;
export type OutputOf<Name extends OperationName> = z.output<(typeof OPERATIONS)[Name]["output"]> & Warnings;

export function allOperations(): [name: OperationName, operation: Operation][] {
  return Object.entries(OPERATIONS) as unknown as [OperationName, Operation][];
}
