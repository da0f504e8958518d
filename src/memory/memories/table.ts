import * as z from "zod";
import { derivedId } from "../../base/ids.ts";
import { CATEGORIES } from "../../base/text/classify.ts";
import { fold } from "../../base/text/fold.ts";
import { allOf, oneOf, raw, type Sql, sql } from "../../store/db/sql.ts";
import { Field, field } from "../../store/records/field.ts";
import type { RecordKind, Scope } from "../../store/records/kind.ts";
import { defineRecord } from "../../store/records/kind.ts";
import { visibleTo } from "../../store/records/visibility.ts";
import type { Amendment } from "../../store/records/write.ts";
import { noteMoved } from "../keyword-index/sql.ts";
import { countNew, recounting } from "./counts.ts";
import type { Memory } from "./memory.ts";
import { KINDS, STATES } from "./memory.ts";
import { indexTouched } from "./touched.ts";

/** A reflection quotes its sources, so it is shared only where they are. */
export function quotesOnlyShared(share: Scope["share"], id: Sql): Sql | undefined {
  const withheld = oneOf(share?.conversations ? ["diary"] : ["diary", "message", "step"]);
  return (
    share &&
    sql`not exists (select 1 from citations q cross join memories s
      where q.derived = ${id} and s.id = q.memory and s.kind ${withheld})`
  );
}

/** By this a purged message is known when another file holds it. */
export function messageDigest(speaker: string | null, time: number, text: string): string {
  return derivedId("", speaker, time, text);
}

/** What a memory is. `record.ts` adds how it is read, undone, merged and purged, which need this table's queries. */
export const memoryTable: RecordKind<Memory> = defineRecord<Memory>({
  name: "memory",
  table: "memories",
  fields: {
    num: field.number.local(),
    id: field.key,
    kind: new Field({ schema: () => z.enum(KINDS).exclude(["page"]) }),
    state: field.oneOf(STATES).changing().omissible(),
    supersededBy: field.key.optional().changing(),
    agent: field.key.changing(),
    project: field.project.changing(),
    topic: field.key.changing().omissible(),
    category: field.oneOf(CATEGORIES).changing().omissible(),
    time: field.time,
    storedAt: field.time.omissible(),
    importance: field.share.changing().omissible(),
    pinned: field.flag.changing(),
    private: field.flag.changing(),
    tags: field.json(() => z.array(z.string())).omissible(),
    title: field.text.optional(),
    source: field.key.optional().changing(),
    origin: field.key.optional(),
    speaker: field.text.optional(),
    conversation: field.key.optional(),
    conversationTitle: field.text
      .optional()
      .exportedFrom(sql`(select title from conversations where id = t.conversation)`),
    position: field.number.optional().local(),
    context: field
      .json(() => z.record(z.string(), z.unknown()))
      .optional()
      .changing(),
    text: field.verbatim,
  },
  seenBy: visibleTo,
  changedAt: ({ state = "active", storedAt, time }) => state !== "active" && (storedAt ?? time),
  // A copy of a mined file under another name has the same content.
  contentDigests: ({ kind, text, speaker, time }) =>
    kind === "document" ? [derivedId("", text)] : kind === "message" ? [messageDigest(speaker, time, text)] : [],
  // A page's indexed copy is left out, since its file owns it.
  exported: ({ share }) =>
    allOf(
      sql`t.kind not in (${raw(!share ? "'page'" : share.conversations ? "'page', 'diary'" : "'page', 'diary', 'message', 'step'")})`,
      quotesOnlyShared(share, sql`t.id`),
    ),
  staysHere: sql`t.kind = 'page'`,
  async insert(tx, rows, memories) {
    for (const [at, { speaker, tags }] of memories.entries())
      Object.assign(rows[at]!, { folded_speaker: speaker && fold(speaker) }, tags.length === 0 && { tags: null });
    await tx.insert("memories", rows);
    await countNew(tx, memories);
    await indexTouched(tx, memories);
    await tx.insert(
      "tags",
      memories.flatMap(({ num, tags }) => tags.map((tag) => ({ tag, memory: num }))),
    );
    await tx.insert(
      "corrections",
      memories.flatMap(({ id, context }) => correctedBy(context).map((corrected) => ({ corrected, memory: id }))),
    );
  },
  async alter(tx, ids, fields, change) {
    await recounting(tx, ids, fields, change);
    if (fields.includes("project")) await noteMoved(tx, ids);
  },
});

/** The ids that a correction replaced. They travel in its context, so that every store can tell rival corrections. */
export function correctedBy(context: Memory["context"]): string[] {
  return Array.isArray(context?.corrects) ? [...new Set(context.corrects.map(String))] : [];
}

/** For what derives from memories: the ids of those whose state these amendments changed. */
export function changedStates(kind: RecordKind, amendments: Amendment[]): string[] {
  return kind.name === "memory"
    ? amendments.flatMap(({ record, patch }) => ("state" in patch ? (record.id as string) : []))
    : [];
}
