import { inChunks } from "../../base/group-by.ts";
import type { Entry } from "../../knowledge/library/entry.ts";
import { sourceOf } from "../../knowledge/library/format.ts";
import { weighNotes } from "../../knowledge/library/notes.ts";
import { unfiledEntries } from "../../knowledge/library/rivals.ts";
import { reconcile } from "../../knowledge/library/succession.ts";
import type { Run } from "./run.ts";
import { projectsChanged } from "./sql.ts";

const ENTRIES_A_CHECKPOINT = 20;

export function showSuperseded(run: Run, entries: Entry[]): void {
  run.counts.superseded += entries.length;
  for (const entry of entries) run.show("supersede", entry.text, sourceOf(entry));
}

/** Each machine reads its own conversations, so what one of them reversed on another is seen only when entries meet. */
export async function reconcileEntries(run: Run): Promise<void> {
  for (const ids of inChunks(await unfiledEntries(run.context.db), ENTRIES_A_CHECKPOINT)) {
    run.proceed();
    await run.commit(async (tx) => {
      for (const id of ids) showSuperseded(run, await reconcile(run.context, tx, id));
    });
  }
}

/** In the projects whose notes or entries changed after this place in the log. */
export async function reconcileNotes(run: Run, since: number): Promise<void> {
  for (const project of await projectsChanged(run.context.db, since)) {
    run.proceed();
    const record = await weighNotes(run.context, project);
    await run.commit(async (tx) => showSuperseded(run, await record(tx)));
  }
}
