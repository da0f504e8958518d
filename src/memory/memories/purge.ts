import { groupBy } from "../../base/group-by.ts";
import { termsOf } from "../../base/text/analyser.ts";
import { parseQuery } from "../../base/text/query.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import type { AfterPurge } from "../../store/records/kind.ts";
import { updateRecords } from "../../store/records/rows.ts";
import { saveTombstones } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { conversationTitles, titleDigest } from "./conversations.ts";
import { clearFileMarks } from "./file-marks.ts";
import type { Memory } from "./memory.ts";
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
    await saveTombstones(tx, [{ digest: titleDigest(id, title), time: batch.time }]);
    labelled.push(...(await passageNumsOf(tx, titled)));
  }
  return labelled;
}

/** For a purge: all that is stored of these memories outside their own rows. The keyword index follows afterwards. */
export async function eraseAround(context: Context, tx: Db, memories: Memory[]): Promise<AfterPurge> {
  const [ids, nums] = [oneOf(memories.map(({ id }) => id)), oneOf(memories.map(({ num }) => num))];
  const relabelled = await eraseTitles(context, tx, memories);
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
