import { memoryKind } from "../ingest/amend.ts";
import type { RecordKind } from "../runtime/kind.ts";
import { knowledgeKinds } from "./knowledge/kinds.ts";
import { sleepKinds } from "./sleep/kinds.ts";
import { vaultKinds } from "./vault/kinds.ts";

export const RECORD_KINDS: RecordKind[] = [memoryKind, ...knowledgeKinds, ...vaultKinds, ...sleepKinds];
