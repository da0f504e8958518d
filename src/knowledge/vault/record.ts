import * as z from "zod";
import { restsOnMemory } from "../../memory/memories/filter.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import { raw } from "../../store/db/sql.ts";
import { field } from "../../store/records/field.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import { defineRecord } from "../../store/records/kind.ts";
import { visibleTo } from "../../store/records/visibility.ts";
import type { TravellingPage } from "./page.ts";
import { skillsAreClosed } from "./page.ts";
import { pageRows } from "./page-sql.ts";

/** Its file owns a page, so it has its own ways, which are loaded when they are needed. */
export const pageRecord: RecordKind<TravellingPage> = defineRecord<TravellingPage>({
  name: "page",
  table: "pages",
  key: ["path"],
  fields: {
    path: field.key,
    createdAt: field.time,
    earlier: field.json(() => z.array(z.string()).default([])),
    forgotten: field.flag.optional(),
    text: field.verbatim.optional(),
  },
  seenBy: (viewer, table, byName) => restsOnMemory(raw(`${table}.memory`), visibleTo(viewer, "m", byName)),
  async read(context, name) {
    const found = await (await import("./read.ts")).findPage(context, name);
    return found && { id: found.page.id, kind: "page", text: found.text, memory: found.page.id };
  },
  undo: async (context, changes) => (await import("./undo.ts")).undoEdits(context, changes),
  list: async (context, scope, after) => (await import("./export-merge.ts")).exportPages(context, scope, after),
  merge: async (context, incoming, dryRun) => (await import("./export-merge.ts")).mergePages(context, incoming, dryRun),
  entombed: async (context, tombstones) => (await import("./export-merge.ts")).entombedPages(context, tombstones),
  async onChange({ caller }, tx, kind, amendments) {
    const memories = amendments.flatMap(({ record }) => (record.kind === "page" ? (record.id as string) : []));
    if (caller.access === "owner" || kind.name !== "memory" || memories.length === 0) return;
    if ((await pageRows(tx, { memories, types: ["skill"] })).length > 0) throw skillsAreClosed();
  },
  beforePurge: async (context, kind, records) =>
    kind.name === "memory" ? (await import("./purge.ts")).purgePages(context, records as unknown as Memory[]) : [],
});
