import { shorten, WIDEST } from "../../knowledge/library/format.ts";
import { duplicateNotes } from "../../memory/memories/duplicates.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendEach } from "../../store/records/write.ts";
import { isoTime } from "../../store/runtime/when.ts";
import type { Run } from "./run.ts";

function copiesIn({ context }: MemoryHead): unknown[] {
  return Array.isArray(context?.copies) ? context.copies : [];
}

/**
 * Leaves the newest of identical notes visible, naming the id, source, author and date of each other one.
 * Those stay stored, as its predecessors. Messages and documents are evidence of where they stand, and are never merged.
 */
export async function mergeDuplicates(run: Run): Promise<void> {
  for (const ids of await duplicateNotes(run.context.db)) {
    run.proceed();
    await run.commit(async (tx) => {
      const notes = await listMemories(tx, EVERYTHING, { ids }, { order: "oldest" });
      const kept = notes.at(-1);
      const copies = notes.slice(0, -1).filter(({ project }) => project === kept!.project);
      if (!kept || copies.length === 0) return;
      const named = copies.flatMap((copy) => [
        ...copiesIn(copy),
        { id: copy.id, source: copy.source, agent: copy.agent, time: isoTime(copy.time) },
      ]);
      const patch = {
        context: { ...kept.context, copies: [...named, ...copiesIn(kept)] },
        pinned: [kept, ...copies].some(({ pinned }) => pinned),
        importance: copies.reduce((most, { importance }) => Math.max(most, importance), kept.importance),
      };
      // Logged as updates, since nobody who was given a copy has been told anything outdated.
      await amendEach(run.context, tx, memoryTable, copies, "update", { state: "superseded", supersededBy: kept.id });
      await amendEach(run.context, tx, memoryTable, [kept], "update", patch);
      run.counts.merged += copies.length;
      run.show(`merge ${copies.length + 1} copies`, shorten(kept.text.slice(0, 1_000), WIDEST.text), kept.id);
    });
  }
}
