import { nameKey, startsOf } from "../../base/text/names.ts";
import { restsOnMemory, STANDS } from "../../memory/memories/filter.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { allocate } from "../../store/db/counters.ts";
import { allOf, raw, sql } from "../../store/db/sql.ts";
import { field } from "../../store/records/field.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import { defineRecord } from "../../store/records/kind.ts";
import { inScope } from "../../store/records/scope.ts";
import { inWholeExports, seenByUnlimited, visibleTo } from "../../store/records/visibility.ts";
import type { Fact, Merge } from "./fact.ts";

/** What a fact is. `record.ts` adds how it follows its source, which needs this table's queries. */
export const factTable: RecordKind<Fact> = defineRecord<Fact>({
  name: "fact",
  table: "facts",
  fields: {
    num: field.number.local(),
    id: field.key,
    state: field.state,
    subject: field.text,
    predicate: field.text,
    object: field.text,
    validFrom: field.time.optional(),
    validTo: field.time.optional().changing(),
    supersededBy: field.key.optional().changing(),
    confidence: field.share,
    importance: field.share,
    source: field.text.optional(),
    memory: field.key.optional().source(),
    agent: field.key,
    project: field.project.changing(),
    private: field.flag,
    recordedAt: field.time,
    updatedAt: field.time.combinedBy(Math.max),
  },
  seenBy: (viewer, table, byName) =>
    sql`${visibleTo(viewer, table, byName)} and ${restsOnMemory(raw(`${table}.memory`), visibleTo(viewer, "m", byName))}`,
  changedAt: ({ recordedAt, updatedAt }) => updatedAt > recordedAt && updatedAt,
  bookkeeping: (_amendment, { time }) => ({ updatedAt: time }),
  // Without its memory a fact stands alone, so one that is hidden by its memory is exported only with it.
  // What was drawn from a diary or a conversation is shared only where that is.
  exported: (scope) =>
    restsOnMemory(
      sql`t.memory`,
      sql`(${scope.share ? sql`1 = 0` : sql`m.kind <> 'page' and ${inScope(memoryTable, scope, "m")}`} or ${STANDS})
        and ${allOf(scope.share && sql`m.kind <> 'diary'`, scope.share?.conversations === false && sql`m.kind not in ('message', 'step')`)}`,
    ),
  async insert(tx, rows, facts) {
    const first = await allocate(tx, "facts", facts.length);
    for (const [at, { subject, predicate, object }] of facts.entries())
      Object.assign(rows[at]!, {
        num: first + at,
        subject_key: nameKey(subject),
        predicate_key: nameKey(predicate),
        object_key: nameKey(object),
      });
    await tx.insert("facts", rows);
    const keys = new Set(rows.flatMap((row) => [row.subject_key, row.object_key] as string[]));
    const starts = [...keys].map((key) => ({ start: startsOf(key).starts[0]?.[0] ?? 0, length: key.length }));
    await tx.insert("entity_starts", starts, sql`on conflict (start, length) do nothing`);
  },
});

export const mergeRecord: RecordKind<Merge> = defineRecord<Merge>({
  name: "merge",
  type: "entity_merge",
  table: "merges",
  fields: {
    id: field.key,
    state: field.state,
    name: field.text,
    into: field.text.inColumn("merged_into"),
    agent: field.key,
    time: field.time.combinedBy(Math.max),
  },
  seenBy: seenByUnlimited,
  exported: inWholeExports,
  changedAt: ({ time }) => time,
  bookkeeping: (_amendment, { time }) => ({ time }),
  // The count tells every process that its aliases are out of date.
  onChange: async (_context, tx, kind) => kind.name === "merge" && allocate(tx, "merges", 1),
  onPurge: async (_context, tx, kind) => void (kind.name === "merge" && (await allocate(tx, "merges", 1))),
});
