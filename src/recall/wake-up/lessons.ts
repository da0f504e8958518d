import { dayOf } from "../../base/text/time.ts";
import { projectCommands, recurringLessons } from "../../knowledge/lessons/standing.ts";
import { recurringChores } from "../../knowledge/library/chores.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Entry, Section } from "./text.ts";

const MOST_CHORES = 2;

/** What the work itself has taught: failures that recur, the commands that are really run, and what the user keeps asking for. */
export async function lessonsOfTheWork(context: Context, project: string | undefined): Promise<Section[]> {
  const section = (title: string, share: number, lines: (Entry & { time: number })[]): Section => {
    const entries = lines.map((line) => ({ ...line, about: dayOf(line.time, context.config.time_zone) }));
    return { layer: "lessons", title, share, entries, isQuoted: true };
  };
  const commands = await projectCommands(context, project);
  const chores = project === undefined ? [] : await recurringChores(context, project, MOST_CHORES);
  return [
    section("Lessons", 0.15, await recurringLessons(context, project)),
    section(
      "Commands that work here",
      0.08,
      commands.map(({ purpose, command, ...rest }) => ({ ...rest, text: `${purpose}: \`${command}\``, gist: command })),
    ),
    section(
      "Often asked for",
      0.05,
      chores.map(({ text, conversations, file, ...rest }) => ({
        ...rest,
        text: `The user had to ask in ${conversations} conversations: ${text}${file ? ` (in ${file})` : ""}`,
        gist: text,
      })),
    ),
  ];
}
