import { shorten } from "../../base/text/shorten.ts";
import { sql } from "../../store/db/sql.ts";
import { selectRecords } from "../../store/records/rows.ts";
import { type Context, defineService } from "../../store/runtime/context.ts";
import { learn, learnBriefly } from "./learn.ts";
import { type Learnt, lessonsOf, type Met } from "./lesson.ts";
import { type Rarity, rarityIn } from "./match.ts";
import { LESSON_ID, type LessonNote, lessonNoteTable, notesIn } from "./note.ts";
import type { Remedy } from "./remedy.ts";
import { failuresOf, lessonId, projectsWithLessons, turnOf } from "./sql.ts";
import { errorOf, LESSON_TOKENS, recordOf, textOf } from "./text.ts";

const MOST_SOURCES = 10;
const BOOKS_KEPT = 16;
const RECORD_TOKENS = 10;

export interface Lesson {
  id: string;
  project: string | null;
  /** The failure, the remedy and how often it worked, in one line. */
  text: string;
  failure: { command: string; error: string };
  remedy: { kind: Remedy["kind"]; command?: string; said?: string; bypass: boolean };
  wording: string | null;
  state: "active" | "dropped" | "stopped";
  times: number;
  conversations: number;
  worked: number;
  failed_again: number;
  /** When it last worked. */
  time: number;
  /** The steps and the message of its example, and then its other failures. */
  sources: string[];
}

/** All that one caller may know of one project's failures. */
export interface Book {
  project: string | null;
  failures: Met[];
  lessons: Learnt[];
  rarity: Rarity;
  notes: LessonNote[];
}

const kept = defineService(() => new Map<string, { turn: number; book: Omit<Book, "notes"> }>());

/** `isUrgent`: an agent waits, so only a short backlog of steps is read first. */
export async function bookOf(context: Context, project: string | null, isUrgent: boolean = false): Promise<Book> {
  const { db, caller } = context;
  await (isUrgent ? learnBriefly(context) : learn(context));
  const [books, turn] = [kept(context), await turnOf(db)];
  const key = JSON.stringify([project, caller.agent, caller.projects, caller.place.project]);
  let book = books.get(key)?.turn === turn ? books.get(key)!.book : undefined;
  if (!book) {
    const failures = await failuresOf(db, caller, project);
    book = { project, failures, lessons: lessonsOf(failures), rarity: rarityIn(failures) };
    if (books.size >= BOOKS_KEPT) books.clear();
    books.set(key, { turn, book });
  }
  return {
    ...book,
    notes: await selectRecords(db, lessonNoteTable, sql`${notesIn(caller, project)} order by t.time, t.id`),
  };
}

export function stateOf({ notes }: Book, { key, hasStopped }: Learnt): Lesson["state"] {
  return notes.some(({ lesson, dropped }) => lesson === key && dropped) ? "dropped" : hasStopped ? "stopped" : "active";
}

export function standingIn(book: Book): Learnt[] {
  return book.lessons.filter((learnt) => stateOf(book, learnt) === "active");
}

export function lessonFrom(book: Book, learnt: Learnt, tokens: number = LESSON_TOKENS): Lesson {
  const { key, best, failures, worked, failedAgain } = learnt;
  const { kind, command, said, bypass = false, sources } = best.remedy;
  const wording = book.notes.findLast((note) => note.lesson === key && note.wording)?.wording ?? null;
  const cited = [best.failure.id, ...(said ? [said.source] : []), ...sources, ...failures.map(({ id }) => id)];
  return {
    id: lessonId(book.project, key),
    project: book.project,
    text: wording ? `${shorten(wording, tokens - RECORD_TOKENS)} (${recordOf(learnt)})` : textOf(learnt, tokens),
    failure: { command: best.failure.command, error: errorOf(best) },
    remedy: { kind, command, said: said?.text, bypass },
    wording,
    state: stateOf(book, learnt),
    times: failures.length,
    conversations: learnt.conversations,
    worked,
    failed_again: failedAgain,
    time: learnt.time,
    sources: [...new Set(cited)].slice(0, MOST_SOURCES),
  };
}

export async function findLesson(context: Context, id: string): Promise<{ book: Book; learnt: Learnt } | undefined> {
  const inProject = async (project: string | null): ReturnType<typeof findLesson> => {
    const book = await bookOf(context, project);
    const learnt = book.lessons.find(({ key }) => lessonId(project, key) === id);
    return learnt && { book, learnt };
  };
  const here = await inProject(context.caller.place.project ?? null);
  if (here || !LESSON_ID.test(id)) return here;
  const [project] = await projectsWithLessons(context.db, context.caller, id);
  return project === undefined ? undefined : inProject(project);
}

export async function lessonWithId(context: Context, id: string): Promise<Lesson | undefined> {
  const found = await findLesson(context, id);
  return found && lessonFrom(found.book, found.learnt);
}
