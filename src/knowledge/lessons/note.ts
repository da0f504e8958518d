import { allOf, raw, type Sql, sql } from "../../store/db/sql.ts";
import { field } from "../../store/records/field.ts";
import { defineRecord, type RecordKind } from "../../store/records/kind.ts";
import { visibleTo } from "../../store/records/visibility.ts";
import type { Caller } from "../../store/runtime/caller.ts";

export const LESSON_ID = /^l[\da-z]{15}$/;

/** The user's word on a lesson. The lesson itself is derived, and so is no record. */
export interface LessonNote {
  id: string;
  state: "active" | "withdrawn";
  /** The lesson's key, which stays the same when its project is renamed. */
  lesson: string;
  dropped: boolean;
  wording: string | null;
  /** A wording repeats what a step said, and so is purged with it. */
  step: string | null;
  agent: string;
  project: string | null;
  private: boolean;
  time: number;
}

export const lessonNoteTable: RecordKind<LessonNote> = defineRecord<LessonNote>({
  name: "lesson_note",
  table: "lesson_notes",
  fields: {
    id: field.key,
    state: field.state,
    lesson: field.key,
    dropped: field.flag.changing(),
    wording: field.text.optional().changing(),
    step: field.key.optional().source(),
    agent: field.key,
    project: field.project.changing(),
    private: field.flag,
    time: field.time.combinedBy(Math.min),
  },
  seenBy: (viewer, table, byName) =>
    sql`${visibleTo(viewer, table, byName)} and not exists (select 1 from memories m
      where m.id = ${raw(table)}.step and (${visibleTo(viewer, "m", byName)}) is not true)`,
  exported: ({ share }) => allOf(share && !share.conversations && sql`1 = 0`),
});

/** The notes that hold in a project. The table is `t`. */
export function notesIn(viewer: Caller, project: string | null): Sql {
  return sql`t.state = 'active' and coalesce(t.project, '') = ${project ?? ""} and ${lessonNoteTable.seenBy(viewer, "t", true)}`;
}
