import { groupBy } from "../../base/group-by.ts";
import { derivedId } from "../../base/ids.ts";
import { termsOf } from "../../base/text/analyser.ts";
import { parseQuery } from "../../base/text/query.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import type { AfterPurge } from "../../store/records/kind.ts";
import { eraseRecords, purgeTime } from "../../store/records/purge.ts";
import { updateRecords } from "../../store/records/rows.ts";
import { purgeTimes, saveTombstones } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { conversationTitles, titleDigest } from "./conversations.ts";
import { laterVersions } from "./corrections.ts";
import { eraseDeeds } from "./deeds.ts";
import { clearFileMarks, fileDigest } from "./file-marks.ts";
import type { Memory, MemoryHead } from "./memory.ts";
import { ANY_STATE } from "./memory.ts";
import { passageNumsOf } from "./passages.ts";
import { rebuildStale } from "./reindex.ts";
import { listHeads } from "./sql.ts";
import { memoryTable } from "./table.ts";
import { dropTouched } from "./touched.ts";

/** A title that shares a word with a purged message may have been made from it. Returns the passages that it labelled. */
async function eraseTitles({ batch }: Context, tx: Db, messages: Memory[]): Promise<number[]> {
  const titles = await conversationTitles(tx, [...new Set(messages.flatMap(({ conversation }) => conversation ?? []))]);
  const labelled: number[] = [];
  for (const [id, own] of groupBy(messages, ({ conversation }) => conversation ?? "")) {
    const title = titles.get(id);
    const words = new Set(
      parseQuery(title ?? "").terms.flatMap(({ term, kind, isContent }) =>
        isContent && kind !== "character" ? term : [],
      ),
    );
    if (!title || !own.some(({ text }) => termsOf(text).some((term) => words.has(term)))) continue;
    const titled = (await listHeads(tx, EVERYTHING, { chat: id, states: ANY_STATE })).filter((head) => head.title);
    await updateRecords(
      tx,
      memoryTable,
      titled.map((head) => head.id),
      { title: null },
    );
    await tx.run(sql`update conversations set title = null, folded_title = null where id = ${id}`);
    await saveTombstones(tx, [{ digest: titleDigest(id, title), time: batch.time, of: own[0] }]);
    labelled.push(...(await passageNumsOf(tx, titled)));
  }
  return labelled;
}

/** The next versions of the files that these were read from stay out too. */
export function keepFilesOut({ batch }: Context, db: Db, memories: MemoryHead[]): Promise<void> {
  const tombstones = memories.flatMap((of) =>
    of.source ? { digest: fileDigest(of.source), time: purgeTime(batch), of } : [],
  );
  return saveTombstones(db, tombstones);
}

/** What `forget --purge --corrections` leaves, by which a correction that another store made is known. */
function correctionsDigest(id: string): string {
  return derivedId("", "corrections", id);
}

export function keepCorrectionsOut({ batch }: Context, db: Db, memories: MemoryHead[]): Promise<void> {
  return saveTombstones(
    db,
    memories.map((of) => ({ digest: correctionsDigest(of.id), time: purgeTime(batch), of })),
  );
}

/** Erases the corrections that other stores made of what was purged with all its corrections. Returns how many. */
export async function eraseLateCorrections(context: Context): Promise<number> {
  const { db } = context;
  const orphans = await db.all<{ corrected: string; memory: string }>(
    sql`select corrected, memory from corrections where not exists (select 1 from memories where id = corrected)`,
  );
  const purged = await purgeTimes(
    db,
    orphans.map(({ corrected }) => correctionsDigest(corrected)),
  );
  const first = orphans.flatMap(({ corrected, memory }) => (purged.has(correctionsDigest(corrected)) ? memory : []));
  if (first.length === 0) return 0;
  const ids = [...first, ...(await laterVersions(db, first))];
  const erased = await listHeads(db, EVERYTHING, { ids, states: ANY_STATE });
  await keepCorrectionsOut(context, db, erased);
  return eraseRecords(context, ids, false);
}

/** For a purge: all that is stored of these memories outside their own rows. The keyword index follows afterwards. */
export async function eraseAround(context: Context, tx: Db, memories: Memory[]): Promise<AfterPurge> {
  const [ids, nums] = [oneOf(memories.map(({ id }) => id)), oneOf(memories.map(({ num }) => num))];
  const relabelled = await eraseTitles(context, tx, memories);
  await eraseDeeds(context, tx, memories);
  await keepFilesOut(
    context,
    tx,
    memories.filter(({ kind }) => kind === "document"),
  );
  await tx.run(sql`delete from passages where memory ${nums}`);
  await tx.run(sql`delete from tags where memory ${nums}`);
  await dropTouched(
    tx,
    memories.map(({ id }) => id),
  );
  await tx.run(sql`delete from corrections where memory ${ids}`);
  await tx.run(sql`delete from conversations where id ${oneOf(memories.flatMap(({ conversation }) => conversation ?? []))}
    and not exists (select 1 from memories where conversation = conversations.id and not num ${nums})`);
  await tx.run(sql`update memories set superseded_by = null where superseded_by ${ids}`);
  // A log's cursor holds its conversation's title.
  await clearFileMarks(tx, [...new Set(memories.flatMap(({ source }) => source ?? []))]);
  return (after) => rebuildStale(after, relabelled);
}
