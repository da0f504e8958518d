import { restsOnMemory } from "../../memory/memories/filter.ts";
import { changedStates, memoryTable, quotesOnlyShared } from "../../memory/memories/table.ts";
import { column } from "../../store/db/database.ts";
import type { Sql } from "../../store/db/sql.ts";
import { allOf, oneOf, raw, sql } from "../../store/db/sql.ts";
import { field } from "../../store/records/field.ts";
import type { RecordKind, Scope } from "../../store/records/kind.ts";
import { defineRecord } from "../../store/records/kind.ts";
import { inScope } from "../../store/records/scope.ts";
import { visibleTo } from "../../store/records/visibility.ts";
import { TIERS } from "../../store/settings/sections/tiers.ts";
import type { StoredEntry } from "./entry.ts";
import { DOUBTS, ENTRY_ORIGINS, ENTRY_STATES } from "./entry.ts";
import { withdrawStaleReflections } from "./reflections.ts";

const PERSONAL = sql`('user', 'agent')`;

function restsOnExported(scope: Scope, entry: string): Sql {
  const hidden = sql`not ${restsOnMemory(sql`c.memory`, citable(scope))}`;
  return allOf(
    sql`not exists (select 1 from citations c where c.derived = ${raw(entry)}.id and c.basis = 1 and ${hidden})`,
    scope.share && sql`${raw(entry)}.tier not in ${PERSONAL}`,
  );
}

function citable(scope: Scope): Sql {
  const { viewer, share } = scope;
  return allOf(
    inScope(memoryTable, { viewer, share }, "m"),
    share && !share.conversations && sql`m.kind not in ('message', 'step')`,
  );
}

/** What an entry is. `record.ts` adds how it follows its sources and reaches the library's files. */
export const entryTable: RecordKind<StoredEntry> = defineRecord<StoredEntry>({
  name: "library",
  type: "library_entry",
  table: "library_entries",
  fields: {
    id: field.key,
    state: field.oneOf(ENTRY_STATES).changing(),
    supersededBy: field.key.optional().changing(),
    doubt: field.oneOf(DOUBTS).optional().changing(),
    strength: field.share.optional().changing(),
    disputedBy: field.key.optional().changing(),
    tier: field.oneOf(TIERS),
    tag: field.key,
    origin: field.oneOf(ENTRY_ORIGINS),
    agent: field.key,
    project: field.project.changing(),
    private: field.flag,
    shared: field.flag,
    time: field.time.changing(),
    touched: field.time.changing(),
    digest: field.key,
    topic: field.text,
    gist: field.text,
    text: field.text,
  },
  seenBy: visibleTo,
  exported: (scope) => restsOnExported(scope, "t"),
  changedAt: ({ state, touched }) => (state === "removed" || state === "superseded") && touched,
});

export interface StoredCitation {
  /** A library entry or a reflection. */
  derived: string;
  memory: string;
  basis: boolean;
}

export const citationRecord: RecordKind<StoredCitation> = defineRecord<StoredCitation>({
  name: "citation",
  table: "citations",
  key: ["derived", "memory"],
  fields: { derived: field.key.source(), memory: field.key.source(), basis: field.flag },
  seenBy: (viewer, table, byName) => restsOnMemory(raw(`${table}.memory`), visibleTo(viewer, "m", byName)),
  exported: (
    scope,
  ) => sql`${restsOnMemory(sql`t.memory`, citable(scope))} and (${restsOnMemory(sql`t.derived`, allOf(inScope(memoryTable, scope, "m"), quotesOnlyShared(scope.share, sql`m.id`)))}
    or exists (select 1 from library_entries l where l.id = t.derived and ${inScope(entryTable, scope, "l")} and ${restsOnExported(scope, "l")}))`,
  async onChange(context, tx, kind, amendments) {
    // Another store's change, or an undo, brings its own withdrawals along.
    const own = amendments.filter(({ action }) => action !== "import" && action !== "undo");
    const sources = changedStates(kind, own);
    if (sources.length > 0) await withdrawStaleReflections(context, tx, sources);
  },
  beforePurge: async ({ db }, kind, records) =>
    kind.name === "memory"
      ? column(
          db,
          sql`select distinct derived from citations where basis = 1 and memory ${oneOf(records.map(({ id }) => id as string))}`,
        )
      : [],
  // What was made from a memory that is purged here has arrived before its citation, and goes again.
  refused: (citations) => citations.flatMap(({ derived, basis }) => (basis ? derived : [])),
});
