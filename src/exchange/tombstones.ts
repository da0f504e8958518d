import { setImmediate as yieldToOthers } from "node:timers/promises";
import * as z from "zod";
import { derivedId } from "../base/ids.ts";
import { purgeFacts } from "../facts/purge.ts";
import { listFacts } from "../facts/sql.ts";
import { ANY_STATE } from "../memories/memory.ts";
import { purgeMemories } from "../memories/purge.ts";
import { listHeads } from "../memories/sql.ts";
import type { Context } from "../runtime/context.ts";
import { isoTime } from "../runtime/when.ts";
import { idsAfter, knownDigests, saveTombstones, type Tombstone, tombstonesAfter } from "./portable.ts";
import { defineSection, Instant, Key, type MergeOptions } from "./section.ts";

const TOMBSTONES_A_PAGE = 10_000;

/** A digest cannot be looked up, so every id is hashed. */
async function idsAmong({ db }: Context, table: "memories" | "facts", digests: Set<string>): Promise<string[]> {
  const found: string[] = [];
  for (let after = ""; digests.size > 0; await yieldToOthers()) {
    const ids = await idsAfter(db, table, after, 5_000);
    if (ids.length === 0) break;
    found.push(...ids.filter((id) => digests.has(derivedId("", id))));
    after = ids.at(-1)!;
  }
  return found;
}

/** Erases what these tombstones name, and keeps them. */
export async function applyTombstones(
  context: Context,
  tombstones: Tombstone[],
  { dryRun, kinds }: MergeOptions,
): Promise<{ added: number; unchanged: number; purged: number }> {
  const digests = new Set(tombstones.map(({ digest }) => digest));
  for (const digest of await knownDigests(context.db, [...digests])) digests.delete(digest);
  const facts = await listFacts(context.db, null, { ids: await idsAmong(context, "facts", digests), withdrawn: true });
  if (!dryRun) await purgeFacts(context, facts);
  const heads = await listHeads(context.db, null, {
    ids: await idsAmong(context, "memories", digests),
    states: ANY_STATE,
  });
  // Without their origin, or a version stored after the purge would go with them.
  const alone = heads.map((head) => ({ ...head, origin: null }));
  if (!dryRun && alone.length > 0) await purgeMemories(context, alone, kinds);
  // Only now, so that an interrupted import finds the rest the next time.
  if (!dryRun && digests.size > 0) await saveTombstones(context.db, tombstones);
  return { added: digests.size, unchanged: tombstones.length - digests.size, purged: heads.length + facts.length };
}

/** They say nothing of a project, so only an owner is given them. */
export const tombstones = defineSection({
  type: "tombstone",
  schema: z.object({ digest: Key, time: Instant }),
  async page({ db }, { viewer }, after) {
    const found = viewer.access === "owner" ? await tombstonesAfter(db, after, TOMBSTONES_A_PAGE) : [];
    return { records: found.map(({ digest, time }) => ({ digest, time: isoTime(time) })), last: found.at(-1)?.digest };
  },
  merge: applyTombstones,
});
