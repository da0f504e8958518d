import { isDeepStrictEqual } from "node:util";
import { cleanValue } from "../../base/text/clean.ts";
import type { Draft, Memory, MemoryHead } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import type { Written } from "../../memory/memories/write.ts";
import { objectOf } from "../../outside/sources/json.ts";
import type { Db } from "../../store/db/database.ts";
import { type Amendment, amend } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";

function reachOf(context: MemoryHead["context"] | undefined): number {
  return Number(objectOf(context?.work).until ?? 0);
}

/** A command that was still running when it was stored has worked since. A failure would have changed its text. */
function withOutcome(record: MemoryHead): Amendment<Memory>[] {
  const step = objectOf(record.context?.step);
  const context = { ...record.context, step: { ...step, outcome: "worked" } };
  return step.outcome === "unknown" ? [{ record, action: "update", patch: { context } }] : [];
}

/**
 * A message is stored once, but the work after it may be read later: as its turn goes on, or from a history that an
 * earlier release mined. Returns what to do about that in the transaction that stores these drafts.
 */
export async function laterWork(
  context: Context,
  drafts: Draft[],
): Promise<(tx: Db, written: Written[]) => Promise<void>> {
  const contexts = new Map<number, MemoryHead["context"]>();
  for (const [at, draft] of drafts.entries()) {
    if (draft.kind === "step" && objectOf(draft.context?.step).outcome === "worked") contexts.set(at, null);
    if (draft.kind === "message" && (draft.context?.work || draft.context?.branch || draft.context?.proposal))
      contexts.set(at, JSON.parse(JSON.stringify(await cleanValue(draft.context))));
  }
  return async (tx, written) => {
    const known = new Map(
      [...contexts.keys()].flatMap((at) =>
        written[at]!.outcome === "unchanged" ? [[written[at]!.id, at] as const] : [],
      ),
    );
    if (known.size === 0) return;
    const amendments = (await listHeads(tx, context.caller, { ids: [...known.keys()] })).flatMap((record) => {
      const at = known.get(record.id)!;
      if (record.kind === "step") return withOutcome(record);
      const patch = { context: { ...record.context, ...contexts.get(at) } };
      // A fork repeats the message and goes another way, and an older copy of a log knows less.
      const isNews =
        record.conversation === drafts[at]!.conversation &&
        reachOf(patch.context) >= reachOf(record.context) &&
        !isDeepStrictEqual(patch.context, record.context);
      return isNews ? { record, action: "update", patch } : [];
    });
    await amend(context, tx, memoryTable, amendments);
  };
}
