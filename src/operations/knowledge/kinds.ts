import type { RecordKind } from "../../runtime/kind.ts";

export const knowledgeKinds: RecordKind[] = [];
