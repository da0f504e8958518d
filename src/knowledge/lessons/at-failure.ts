import { judgeRun } from "../../outside/sources/command-outcome.ts";
import { withoutFileContent } from "../../outside/sources/shell.ts";
import type { Context } from "../../store/runtime/context.ts";
import { bookOf, findLesson, type Lesson, lessonFrom, standingIn } from "./book.ts";
import { isMiss, type Reading, readFailure } from "./error.ts";
import { candidatesFor, choose, exampleFor } from "./match.ts";

export interface FailedCommand {
  command: string;
  /** Its output, or the lines of that which say why. */
  error?: string;
  conversation?: string;
  project?: string;
}

/** Reads a live failure as it would be read once it is a step. */
export function readLive(command: string, output: string): Reading | undefined {
  const { error } = judgeRun({ command, output, failed: true });
  const failed = error ? readFailure(withoutFileContent(command), error) : undefined;
  return failed && !isMiss(failed) ? failed : undefined;
}

/** What got past this failure in an earlier conversation of the project, if anything surely did. */
export async function lessonsFor(context: Context, asked: FailedCommand): Promise<Lesson[]> {
  const failed = readLive(asked.command, asked.error ?? "");
  if (!failed) return [];
  const book = await bookOf(context, asked.project ?? context.caller.place.project ?? null, true);
  const chosen = choose(candidatesFor(failed, standingIn(book), book.rarity, asked.conversation));
  return chosen.map((candidate) => lessonFrom(book, exampleFor(candidate, failed)));
}

/** Whether the stored steps show that this lesson's remedy got past its failure in that conversation, after that time. */
export async function remedyWorked(
  context: Context,
  id: string,
  conversation: string,
  after: number,
): Promise<boolean> {
  const { successes = [], best } = (await findLesson(context, id))?.learnt ?? {};
  return successes.some(
    ({ failure, remedy }) =>
      failure.conversation === conversation && remedy.time >= after && remedy.key === best!.remedy.key,
  );
}
