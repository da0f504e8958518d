import { restsOnMemory } from "../../memory/memories/filter.ts";
import type { Sql } from "../../store/db/sql.ts";
import { allOf, raw, sql } from "../../store/db/sql.ts";
import { field } from "../../store/records/field.ts";
import type { Fields, RecordKind } from "../../store/records/kind.ts";
import { defineRecord } from "../../store/records/kind.ts";
import { selectRecords } from "../../store/records/rows.ts";
import { undoRows } from "../../store/records/undo.ts";
import { projectOpenTo, visibleTo } from "../../store/records/visibility.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { Link, LinkEnd } from "./link.ts";
import { endAt, fieldsOfEnd } from "./link.ts";

export function onBothEnds(table: string, condition: (column: (part: string) => Sql) => Sql): Sql {
  return allOf(...["from", "to"].map((side) => condition((part) => raw(`${table}.${side}_${part}`))));
}

/** Release 0.1.0 logged a moved link's ends whole. */
function withFlatEnds({ from, to, ...rest }: Fields = {}): Fields {
  return {
    ...rest,
    ...(from ? fieldsOfEnd("from", from as LinkEnd) : {}),
    ...(to ? fieldsOfEnd("to", to as LinkEnd) : {}),
  };
}

export const linkRecord: RecordKind<Link> = defineRecord<Link>({
  name: "link",
  table: "links",
  fields: {
    id: field.key,
    state: field.state,
    label: field.text.changing(),
    fromProject: field.project.changing(),
    fromTopic: field.key,
    fromMemory: field.key.optional().source(),
    fromOrigin: field.key.optional(),
    toProject: field.project.changing(),
    toTopic: field.key,
    toMemory: field.key.optional().source(),
    toOrigin: field.key.optional(),
    agent: field.key,
    createdAt: field.time.combinedBy(Math.min),
    updatedAt: field.time.combinedBy(Math.max),
  },
  // Only by those who may see both its ends.
  seenBy: (viewer, table, byName) =>
    onBothEnds(
      table,
      (end) => sql`${projectOpenTo(viewer, end("project"), byName)} and not exists (select 1 from memories m
      where m.id = ${end("memory")} and (${visibleTo(viewer, "m", byName)}) is not true)`,
    ),
  changedAt: ({ createdAt, updatedAt }) => updatedAt > createdAt && updatedAt,
  bookkeeping: (_amendment, { time }) => ({ updatedAt: time }),
  async read({ db, caller }, id) {
    const [found] = await selectRecords(db, linkRecord, sql`t.id = ${id} and ${isShown(caller, true)}`);
    const ends =
      found &&
      [endAt(found, "from"), endAt(found, "to")].map((end) => end.memory ?? `${end.project ?? ""}/${end.topic}`);
    return ends && { id, kind: "link", text: `${ends.join(" ↔ ")}\n${found.label}` };
  },
  undo: (context, changes) =>
    undoRows(
      context,
      linkRecord,
      changes.map((change) => ({
        ...change,
        before: change.before && withFlatEnds(change.before),
        after: withFlatEnds(change.after),
      })),
    ),
});

/** It is active, the viewer may see it, and the memories at its ends were not forgotten. */
export function isShown(viewer: Caller, byName: boolean): Sql {
  const endsStand = onBothEnds("t", (end) => restsOnMemory(end("memory"), sql`m.state in ('active', 'superseded')`));
  return allOf(sql`t.state = 'active'`, linkRecord.seenBy(viewer, "t", byName), endsStand);
}
