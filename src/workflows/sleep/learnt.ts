import { asHaimaError } from "../../base/errors.ts";
import { counted, say } from "../../base/locale/say.ts";
import { inert } from "../../base/text/inert.ts";
import { shorten } from "../../base/text/shorten.ts";
import { projectCommands, recurringLessons } from "../../knowledge/lessons/standing.ts";
import { recurringChores } from "../../knowledge/library/chores.ts";
import { byWorth } from "../../knowledge/library/format.ts";
import { entriesInView } from "../../knowledge/library/told.ts";
import { shortName } from "../../knowledge/library/words.ts";
import type { Context } from "../../store/runtime/context.ts";
import { withLease } from "../../store/runtime/jobs.ts";
import { modelOf } from "./ask.ts";
import { sleepJob } from "./job.ts";
import { sleep } from "./sleep.ts";
import { recentConversations } from "./sql.ts";

const EXAMPLES = 3;
const EXAMPLE_TOKENS = 40;
const CONVERSATIONS_LOOKED_AT = 50;
const PROJECTS_LOOKED_AT = 3;

/** False when it is left to a later sleep: a model is never paid for unasked, and another process may be at it. */
async function catchUp(context: Context): Promise<boolean> {
  if (!context.config.sleep.enabled || modelOf(context)) return false;
  try {
    await withLease(
      context,
      sleepJob.name,
      (lease) => sleep(context, lease, { everything: false, isBacklog: true }),
      0,
    );
    return true;
  } catch (error) {
    if (asHaimaError(error).code === "STORE_BUSY") return false;
    throw error;
  }
}

function example(project: string | null, text: string): string {
  return inert(`  ${project ? `${shortName(project)}: ` : ""}${shorten(text, EXAMPLE_TOKENS)}`);
}

/** A few lines that show someone who has just read in their history what their agents will now be told. */
export async function learnFromHistory(context: Context): Promise<string[]> {
  const isRead = await catchUp(context);
  const entries = await entriesInView(context, undefined);
  const told = entries.filter(({ state }) => state === "indexed").sort(byWorth);
  const held = entries.filter(({ state }) => state === "held").length;
  const latest = await recentConversations(context.db, context.caller, CONVERSATIONS_LOOKED_AT, 0);
  const [lessons, commands, chores]: [string[], string[], string[]] = [[], [], []];
  for (const project of [...new Set(latest.flatMap((trail) => trail.project ?? []))].slice(0, PROJECTS_LOOKED_AT)) {
    for (const { text } of await recurringLessons(context, project, 1)) lessons.push(example(project, text));
    for (const { text } of await recurringChores(context, project, 1)) chores.push(example(project, text));
    const own = await projectCommands(context, project);
    if (own.length > 0) commands.push(example(project, own.map(({ command }) => command).join("; ")));
  }
  const listed = (title: string, lines: string[]): string[] => (lines.length > 0 ? [title, ...lines] : []);
  const found = [
    ...listed(
      say`Rules and decisions that your agents will be told: ${told.length}. For example:`,
      told.slice(0, EXAMPLES).map(({ project, text }) => example(project, text)),
    ),
    ...listed(say("Failures that kept coming back, and what got past them:"), lessons),
    ...listed(say("How the work is built and checked:"), commands),
    ...listed(say("What you keep having to ask for:"), chores),
  ];
  return [
    ...found,
    ...(isRead && found.length === 0
      ? [say("No standing rule was found in this history. All of it can be searched.")]
      : []),
    ...(isRead ? [] : [say("`haima sleep` reads this history for your rules and decisions.")]),
    ...(held > 0 ? [say`Held as unsure: ${counted(held, "line")}. \`haima library review\` shows them.`] : []),
    say("In a project, `haima wake-up` shows what an agent is told as it starts."),
  ];
}
