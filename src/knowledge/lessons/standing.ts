import { DAY } from "../../base/durations.ts";
import { groupBy } from "../../base/group-by.ts";
import type { Context } from "../../store/runtime/context.ts";
import { bookOf, lessonFrom, standingIn } from "./book.ts";
import { PURPOSES, type Purpose } from "./command.ts";
import { learnBriefly } from "./learn.ts";
import type { Learnt } from "./lesson.ts";
import { checkRunsOf } from "./sql.ts";

const WAKE_UP_TOKENS = 90;
/** In how many conversations a failure must have come back to be told before it happens. */
const RECURRING = 2;
/** It is over when this many later conversations had other failures, and not this one. */
const FADED = 30;
/** Or when other failures have gone on for this long without it. */
const FADED_AFTER = 30 * DAY;

/** The few lessons that an agent should know before it fails again. An edit is of use only at its error. */
export async function recurringLessons(
  context: Context,
  project: string | null | undefined,
  limit: number = 3,
): Promise<{ id: string; text: string; time: number; source: string }[]> {
  const book = await bookOf(context, project ?? null, true);
  const runs = book.lessons.length > 0 ? await checkRunsOf(context.db, context.caller, book.project) : [];
  const isOver = ({ best, failures: [last] }: Learnt): boolean =>
    new Set(book.failures.flatMap(({ time, conversation }) => (time > last!.time ? conversation : []))).size > FADED ||
    book.failures.some(({ time }) => time > last!.time + FADED_AFTER) ||
    (best.remedy.kind === "changed" &&
      best.remedy.command !== last!.command &&
      runs.some(({ command, worked, time }) => worked && time > last!.time && command === last!.command));
  return standingIn(book)
    .filter(
      ({ best: { remedy }, worked, failedAgain }) =>
        remedy.kind !== "edit" && !remedy.bypass && worked >= RECURRING + failedAgain,
    )
    .filter((learnt) => learnt.conversations >= RECURRING && !isOver(learnt))
    .slice(0, limit)
    .map((learnt) => {
      const { id, text, time, sources } = lessonFrom(book, learnt, WAKE_UP_TOKENS);
      return { id, text, time, source: sources[0]! };
    });
}

export interface ProjectCommand {
  purpose: Purpose;
  command: string;
  runs: number;
  time: number;
  source: string;
}

/** The commands with which a project is really built, tested and linted: those that worked in the most conversations. */
export async function projectCommands(context: Context, project: string | null | undefined): Promise<ProjectCommand[]> {
  if (!project) return [];
  await learnBriefly(context);
  const all = await checkRunsOf(context.db, context.caller, project);
  const commands = [...groupBy(all, ({ command }) => command).values()].flatMap((runs) => {
    const worked = runs.filter((run) => run.worked);
    const conversations = new Set(worked.map(({ conversation }) => conversation)).size;
    const hasStopped = runs.slice(0, 2).every((run) => !run.worked);
    return conversations >= RECURRING && !hasStopped ? { ...worked[0]!, runs: worked.length, conversations } : [];
  });
  commands.sort((a, b) => b.conversations - a.conversations || b.runs - a.runs);
  return PURPOSES.flatMap((purpose) => {
    const best = commands.find((one) => one.purpose === purpose);
    return best ? { purpose, command: best.command, runs: best.runs, time: best.time, source: best.step } : [];
  });
}
