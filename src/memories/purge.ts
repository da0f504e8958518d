import { clearFileMarks } from "../mining/sql.ts";
import type { RecordKind } from "../records/kind.ts";
import { blankChanges, logChanges } from "../records/log.ts";
import { insertTombstones } from "../records/tombstones.ts";
import type { Context } from "../runtime/context.ts";
import { removeGraphFiles } from "../vectors/graph.ts";
import { deleteVectors } from "../vectors/sql.ts";
import { ANY_STATE, type Memory, type MemoryHead } from "./memory.ts";
import { passageNumsOf } from "./passages.ts";
import { dropDeleted } from "./reindex.ts";
import { deleteMemories, listMemories, versionsOf } from "./sql.ts";

const MEMORIES_A_TRANSACTION = 500;

/**
 * Removes memories for good, with their other versions and all that `kinds` derived from them.
 * `scrubbed` is false when a long reader in another process kept their bytes in the write-ahead log.
 */
export async function purgeMemories(
  context: Context,
  heads: MemoryHead[],
  kinds: RecordKind[],
): Promise<{ purged: number; scrubbed: boolean }> {
  const { db, batch } = context;
  const versions = await versionsOf(
    db,
    heads.flatMap((head) => head.origin ?? []),
  );
  const ids = [...new Set([...heads, ...versions].map((head) => head.id))];
  let passages: number[] = [];
  for (let from = 0; from < ids.length; from += MEMORIES_A_TRANSACTION) {
    const some = ids.slice(from, from + MEMORIES_A_TRANSACTION);
    const memories: Memory[] = await listMemories(db, null, { ids: some, states: ANY_STATE });
    for (const kind of kinds) {
      const others = kinds.filter((other) => other !== kind);
      await kind.purge?.(context, memories, (derived) => purgeMemories(context, derived, others));
    }
    await db.write(async (tx) => {
      const nums = await passageNumsOf(tx, memories);
      passages = passages.concat(nums);
      await deleteVectors(tx, nums);
      await deleteMemories(tx, memories);
      // A log's cursor holds its conversation's title.
      await clearFileMarks(tx, [...new Set(memories.flatMap(({ source }) => source ?? []))]);
      await insertTombstones(tx, memories, batch.time);
      await blankChanges(tx, some);
      await logChanges(
        tx,
        batch,
        memories.map(({ id }) => ({ kind: "memory", target: id, action: "purge" })),
      );
    });
  }
  await dropDeleted(context, passages);
  removeGraphFiles(context.config.home);
  await db.reclaim();
  return { purged: ids.length, scrubbed: await db.scrub() };
}
