import { isDeepStrictEqual } from "node:util";
import { cleanValue } from "../../base/text/clean.ts";
import { dropPurgedDeeds } from "../../memory/memories/deeds.ts";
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

/** A fork repeats the message and goes another way, and an older copy of a log knows less. */
async function withWork(tx: Db, record: MemoryHead, draft: Draft): Promise<Amendment<Memory>[]> {
  const read = { ...record, context: JSON.parse(JSON.stringify(await cleanValue(draft.context))) };
  if (!isDeepStrictEqual(read.context.work, record.context?.work)) await dropPurgedDeeds(tx, [read]);
  const context = { ...record.context, ...read.context };
  const isNews =
    record.conversation === draft.conversation &&
    reachOf(context) >= reachOf(record.context) &&
    !isDeepStrictEqual(context, record.context);
  return isNews ? [{ record, action: "update", patch: { context } }] : [];
}

function mayTellMore({ kind, context }: Draft): boolean {
  if (kind === "step") return objectOf(context?.step).outcome === "worked";
  return kind === "message" && Boolean(context?.work || context?.branch || context?.proposal);
}

/**
 * A message is stored once, but the work after it may be read later: as its turn goes on, or from a history that an
 * earlier release mined. This runs in the transaction that stores the drafts.
 */
export async function addLaterWork(context: Context, tx: Db, drafts: Draft[], written: Written[]): Promise<void> {
  const known = new Map(
    drafts.flatMap((draft, at) =>
      written[at]!.outcome === "unchanged" && mayTellMore(draft) ? [[written[at]!.id, draft] as const] : [],
    ),
  );
  if (known.size === 0) return;
  const amendments: Amendment<Memory>[] = [];
  for (const record of await listHeads(tx, context.caller, { ids: [...known.keys()] }))
    amendments.push(
      ...(record.kind === "step" ? withOutcome(record) : await withWork(tx, record, known.get(record.id)!)),
    );
  await amend(context, tx, memoryTable, amendments);
}
