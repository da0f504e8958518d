import { sleepKinds } from "../library/record.ts";
import { memoryKind } from "../memories/record.ts";
import { listProjects, patchProject } from "../projects/sql.ts";
import { type RecordKind, undoing } from "../records/kind.ts";
import { logChanges } from "../records/log.ts";
import { vaultKinds } from "../vault/record.ts";
import { knowledgeKinds } from "./knowledge-kinds.ts";

const projectKind: RecordKind = {
  name: "project",
  undo: undoing(
    async (tx, name) => (await listProjects(tx)).filter((project) => project.name === name),
    async ({ batch }, tx, project, after) => {
      await patchProject(tx, project.name, { ...project, ...after });
      const before = { mergedInto: project.mergedInto };
      await logChanges(tx, batch, [{ kind: "project", target: project.name, action: "undo", before, after }]);
    },
  ),
};

export const RECORD_KINDS: RecordKind[] = [memoryKind, projectKind, ...knowledgeKinds, ...vaultKinds, ...sleepKinds];
