import { HaimaError } from "../../base/errors.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { applyEdit, type PageEdit } from "./edit.ts";
import { dequeue, failQueued, listQueue } from "./vault-sql.ts";
import { upkeepContext, type Vault } from "./vaults.ts";

/** Makes the edits that other servers queued, in order, each under its author and batch. A refused one is kept. */
export async function drainQueue(runtime: Runtime, vault: Vault): Promise<void> {
  for (const { num, error, batch, edit } of await listQueue<PageEdit>(runtime.db, vault.name)) {
    if (error) continue;
    const upkeep = upkeepContext(runtime);
    try {
      await applyEdit(
        { ...upkeep, batch, caller: { ...upkeep.caller, agent: batch.agent } },
        vault,
        edit,
        async (tx) => {
          if (!(await dequeue(tx, num))) throw new HaimaError("CONFLICT", "Another process made this edit.", "Go on.");
        },
      );
    } catch (thrown) {
      if (!(thrown instanceof HaimaError) || thrown.code.startsWith("STORE_")) throw thrown;
      await failQueued(runtime.db, num, thrown.message);
    }
  }
}
