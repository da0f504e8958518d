import { groupBy } from "../../base/group-by.ts";
import { cutMarkdown, type Passage } from "../../base/text/passages.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import { LONGEST_UNCOPIED } from "../../memory/memories/passages.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import { updateRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { digestOf } from "./page.ts";
import { struck } from "./rewrite.ts";
import { parseTide } from "./tide.ts";
import { withheldIn } from "./withheld.ts";

// Each version of a tide holds the whole timeline of the one before. So a long tide hands its timeline on: the new
// version takes over those passages, and the old one keeps only the rest, which is its truth.

const OMISSION = "\n[…]\n";
/** How far from its expected place a passage is looked for, beyond what the page has grown by. */
const SLACK = 20_000;

interface Placed {
  num: number;
  start: number;
  stop: number;
}

export interface Handover {
  copy: Memory;
  /** The passages of the new version that no old one stands for. */
  fresh: Passage[];
  /** The old passages, and how far each has moved if it is handed on. */
  passages: (Placed & { shift?: number })[];
  /** By these, other stores know the old text. */
  digests: string[];
}

function clipped(passages: Passage[], taken: Placed[]): Passage[] {
  let next = 0;
  return passages.flatMap((passage) => {
    const pieces: Passage[] = [];
    for (let start = passage.start; start < passage.end; ) {
      while (taken[next] && taken[next]!.stop <= start) next += 1;
      const { start: from = Infinity, stop = Infinity } = taken[next] ?? {};
      if (from > start) pieces.push({ ...passage, start, end: Math.min(from, passage.end) });
      start = stop;
    }
    return pieces;
  });
}

/** Undefined for a short tide, whose versions cost little. */
export async function planHandover(db: Db, id: string, text: string): Promise<Handover | undefined> {
  const [copy] = text.length > LONGEST_UNCOPIED ? await listMemories(db, EVERYTHING, { ids: [id] }) : [];
  if (!copy || copy.text.length <= LONGEST_UNCOPIED) return undefined;
  const stored = await db.all<Placed>(
    sql`select num, start, stop from passages where memory = ${copy.num} order by start`,
  );
  const timeline = copy.text.length - parseTide(copy.text).timeline.length;
  const reach = Math.abs(text.length - copy.text.length) + SLACK;
  let from = text.length - parseTide(text).timeline.length;
  const taken: Placed[] = [];
  const passages = stored.map((passage) => {
    const own = copy.text.slice(passage.start, passage.stop);
    const at = passage.start < timeline ? -1 : text.slice(from, from + reach + own.length).indexOf(own);
    // A scrap would be found anywhere.
    if (at < 0 || (at > 0 && own.trim().length < 40)) return passage;
    const start = from + at;
    from = start + own.length;
    taken.push({ num: passage.num, start, stop: from });
    return { ...passage, shift: start - passage.start };
  });
  const digests = [...new Set([copy.text, struck(copy.text, await withheldIn(db, [copy.text]))])].map(digestOf);
  return { copy, fresh: clipped(cutMarkdown(text), taken), passages, digests };
}

/** In the transaction that has stored the new version, whose row is `heir`. */
export async function handOver(tx: Db, { copy, passages, digests }: Handover, heir: number): Promise<void> {
  let text = "";
  const moves = passages.map(({ num, start, stop, shift }, at) => {
    if (shift === undefined) {
      text += copy.text.slice(start, stop);
      return { num, memory: copy.num, shift: text.length - stop };
    }
    if (passages[at - 1]?.shift === undefined) text += OMISSION;
    return { num, memory: heir, shift };
  });
  for (const alike of groupBy(moves, ({ memory, shift }) => `${memory} ${shift}`).values()) {
    const { memory, shift } = alike[0]!;
    await tx.run(sql`update passages set memory = ${memory}, start = start + ${shift}, stop = stop + ${shift}
      where num ${oneOf(alike.map(({ num }) => num))}`);
  }
  // Like a copy that grew, it no longer holds the text that its id was made from.
  await updateRecords(tx, memoryTable, [copy.id], { text, context: { ...copy.context, grown: true, digests } });
}
