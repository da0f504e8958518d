import { memoryKind } from "../ingest/amend.ts";
import { type RecordKind, undoing } from "../runtime/kind.ts";
import { logChanges } from "../store/changes.ts";
import { listProjects, patchProject } from "../store/projects.ts";
import { knowledgeKinds } from "./knowledge/kinds.ts";
import { sleepKinds } from "./sleep/kinds.ts";
import { vaultKinds } from "./vault/kinds.ts";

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
