import type { Passage } from "../../base/text/passages.ts";
import { cutMarkdown } from "../../base/text/passages.ts";
import { allocate } from "../../store/db/counters.ts";
import type { Db } from "../../store/db/database.ts";
import { first } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import { updateRecords } from "../../store/records/rows.ts";
import type { Context } from "../../store/runtime/context.ts";
import { buildSegment } from "../keyword-index/build.ts";
import { mergeSmallSegments } from "../keyword-index/upkeep.ts";
import { addSegment } from "../keyword-index/write.ts";
import type { Memory, MemoryHead } from "./memory.ts";
import { insertPassages } from "./passages.ts";
import { memoryTable } from "./table.ts";

export function hasGrown({ context }: MemoryHead): boolean {
  return context?.grown === true;
}

/**
 * Inserts text into a page's indexed copy, in place. Only the new text is cut and indexed, and no version is kept:
 * the change log holds what was added. `alongside` runs first in the same transaction.
 */
export async function growCopy(
  context: Context,
  copy: Memory,
  at: number,
  added: string,
  alongside: (tx: Db) => Promise<void>,
): Promise<void> {
  const { db, batch } = context;
  const text = copy.text.slice(0, at) + added + copy.text.slice(at);
  const around = await first<{ num: number; start: number; stop: number; heading: string | null; page: number | null }>(
    db,
    sql`select num, start, stop, heading, page from passages where memory = ${copy.num} and start < ${at} and stop >= ${at}`,
  );
  const { heading = null, page = null } = around ?? {};
  const passages: Passage[] = cutMarkdown(added).map((own) => ({
    start: at + own.start,
    end: at + own.end,
    heading: own.heading ?? heading,
    page,
  }));
  // The rest of a passage that the new text splits is indexed again. Its old terms only lead to a text that is rescored.
  if (around && around.stop > at)
    passages.push({ start: at + added.length, end: around.stop + added.length, heading, page });
  const memory = { ...copy, time: batch.time };
  const segment = buildSegment(
    passages.map((passage) => ({ text: text.slice(passage.start, passage.end), heading: passage.heading, memory })),
  );
  await db.write(async (tx) => {
    await alongside(tx);
    if (around && around.stop > at)
      await tx.run(
        sql`update passages set stop = ${at}, text = ${copy.text.slice(around.start, at)} where num = ${around.num}`,
      );
    if (at < copy.text.length)
      await tx.run(
        sql`update passages set start = start + ${added.length}, stop = stop + ${added.length} where memory = ${copy.num} and start >= ${at}`,
      );
    await updateRecords(tx, memoryTable, [copy.id], {
      text,
      time: batch.time,
      context: { ...copy.context, grown: true },
    });
    const base = await allocate(tx, "passages", segment.span);
    await insertPassages(tx, base, [{ num: copy.num, text, passages }]);
    await addSegment(tx, base, segment);
  });
  await mergeSmallSegments(context);
}
