import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { cleanText } from "../../base/text/clean.ts";
import { oneLine } from "../../base/text/inert.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { sql } from "../../store/db/sql.ts";
import { selectRecords } from "../../store/records/rows.ts";
import { addRecords, amendEach } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { findLesson, lessonWithId } from "./book.ts";
import { type Listed, listed } from "./list.ts";
import { type LessonNote, lessonNoteTable, notesIn } from "./note.ts";

export async function revise(
  context: Context,
  id: string,
  changes: { wording?: string | null; dropped?: boolean },
): Promise<Listed> {
  const { db, caller, batch } = context;
  const found = await findLesson(context, id);
  if (!found) throw new HaimaError("NOT_FOUND", say`No lesson has the id "${id}".`, say("`haima lessons` lists them."));
  const { book, learnt } = found;
  const steps = await listHeads(db, caller, { ids: learnt.successes.map(({ failure }) => failure.id) });
  const step = steps.find((one) => !one.private) ?? steps[0]!;
  const wording =
    changes.wording === undefined ? undefined : oneLine((await cleanText(changes.wording ?? "")).text) || null;
  const blank = { state: "active", lesson: learnt.key, dropped: false, wording: null, step: null } as const;
  const note = { ...blank, agent: caller.agent, project: book.project, private: step.private, time: batch.time };
  await db.write(async (tx) => {
    const own = sql`t.lesson = ${learnt.key} and ${notesIn(caller, book.project)}`;
    const notes = await selectRecords(tx, lessonNoteTable, own);
    // A wording has a note of its own, so that a purge of its step undoes no drop. Each machine may have made one.
    const [worded, bare] = [notes.filter((one) => one.step), notes.filter((one) => !one.step)];
    await amendEach(context, tx, lessonNoteTable, worded, "update", { wording });
    await amendEach(context, tx, lessonNoteTable, bare, "update", { dropped: changes.dropped });
    const added: LessonNote[] = [];
    if (wording && worded.length === 0) added.push({ ...note, id: context.newId("w"), wording, step: step.id });
    if (changes.dropped && bare.length === 0) added.push({ ...note, id: context.newId("w"), dropped: true });
    await addRecords(context, tx, lessonNoteTable, added);
  });
  return listed((await lessonWithId(context, id))!);
}
