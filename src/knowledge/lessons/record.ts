import type { RecordKind } from "../../store/records/kind.ts";
import { findRecords } from "../../store/records/rows.ts";
import { LESSON_ID, type LessonNote, lessonNoteTable } from "./note.ts";

/** It also reads a lesson by its id, as `get` asks each kind in turn. */
export const lessonNoteRecord: RecordKind<LessonNote> = {
  ...lessonNoteTable,
  async read(context, id) {
    const lesson = LESSON_ID.test(id) ? await (await import("./book.ts")).lessonWithId(context, id) : undefined;
    if (lesson) return { id, kind: "lesson", text: `${lesson.text}\nSources: ${lesson.sources.join(", ")}` };
    const [note] = await findRecords(context.db, lessonNoteTable, context.caller, [id]);
    return note?.state === "active" ? { id, kind: "lesson_note", text: note.wording ?? "" } : undefined;
  },
};
