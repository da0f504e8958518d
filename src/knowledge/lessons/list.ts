import { groupBy } from "../../base/group-by.ts";
import { mondayOf } from "../../base/text/time.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { type Book, bookOf, type Lesson, lessonFrom, stateOf } from "./book.ts";
import { learn } from "./learn.ts";
import { byRepeats } from "./lesson.ts";
import { projectsWithLessons } from "./sql.ts";

export type Listed = Omit<Lesson, "time"> & { time: string };

export const listed = (lesson: Lesson): Listed => ({ ...lesson, time: isoTime(lesson.time) });

interface Week {
  week: string;
  failures: number;
  repeated: number;
}

/** A failure is a repeat when an earlier conversation met its cause. Oldest first. */
function weeksOf(books: Book[], timeZone: string): Week[] {
  const all = books.flatMap(({ failures }) => {
    const firstIn = new Map<number | string, string>();
    return failures.toReversed().map(({ cause, rules, conversation, time }) => {
      const signs = [cause, ...rules];
      for (const sign of signs) if (!firstIn.has(sign)) firstIn.set(sign, conversation);
      return { time, isRepeat: signs.some((sign) => firstIn.get(sign) !== conversation) };
    });
  });
  return [...groupBy(all, ({ time }) => mondayOf(time, timeZone))]
    .map(([week, own]) => ({ week, failures: own.length, repeated: own.filter(({ isRepeat }) => isRepeat).length }))
    .sort((a, b) => a.week.localeCompare(b.week));
}

export async function listLessons(
  context: Context,
  input: { project?: string; dropped?: boolean; limit: number },
): Promise<{ project: string | null; lessons: Listed[]; total: number; elsewhere?: string[]; by_week: Week[] }> {
  const { db, caller, config } = context;
  const project = (await projectToRead(context, input.project)) ?? caller.place.project ?? null;
  await learn(context);
  const books: Book[] = [];
  for (const one of project === null ? await projectsWithLessons(db, caller) : [project])
    books.push(await bookOf(context, one));
  const all = books
    .flatMap((book) => book.lessons.map((learnt) => ({ book, learnt })))
    .filter(({ book, learnt }) => input.dropped || stateOf(book, learnt) === "active")
    .sort((a, b) => byRepeats(a.learnt, b.learnt));
  const others = all.length === 0 ? await projectsWithLessons(db, caller) : [];
  const elsewhere = others.filter((other): other is string => other !== null && other !== project && project !== null);
  return {
    project,
    lessons: all.slice(0, input.limit).map(({ book, learnt }) => listed(lessonFrom(book, learnt))),
    total: all.length,
    ...(elsewhere.length > 0 && { elsewhere }),
    by_week: weeksOf(books, config.time_zone),
  };
}
