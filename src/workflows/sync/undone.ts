import { isHiding, undoBatch } from "../../store/records/undo.ts";
import type { Session } from "./session.ts";
import { removeMarks, undoneSyncs } from "./sql.ts";

/**
 * Undoing a sync must not take from other machines what they made, so it holds only until this store syncs again.
 * What the undo brought back from hiding stays, and travels.
 */
export async function redoSyncs({ context, folder }: Session): Promise<void> {
  const undone = await undoneSyncs(context.db, folder);
  const batches = undone.map(({ batch }) => batch);
  await removeMarks(context.db, folder, "hid", batches);
  for (const undo of new Set(undone.map(({ by }) => by)))
    await undoBatch(context, undo, (change) => change.merged !== undefined || !isHiding(change, "before"));
}
