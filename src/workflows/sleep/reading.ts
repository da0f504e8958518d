import { dayOf } from "../../base/text/time.ts";
import { type Entry, IN_NOTES } from "../../knowledge/library/entry.ts";
import { listEntries } from "../../knowledge/library/sql.ts";
import { shortName, stemsOf } from "../../knowledge/library/words.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { isAnswer } from "./answers.ts";
import { type Answer, ask } from "./ask.ts";
import { isUser } from "./collect.ts";
import { DISTIL, EXTRACT, type Reply } from "./contract.ts";
import { type Findings, findInReply } from "./findings.ts";
import type { Part } from "./parts.ts";
import type { Run } from "./run.ts";
import { statementsIn } from "./statements.ts";

const LINES_SHOWN = 25;

/** The entries that share most words with a text, oldest first, for the model to confirm or retire. */
async function relatedEntries(run: Run, project: string | null, text: string): Promise<Entry[]> {
  const entries = await listEntries(run.context.db, EVERYTHING, { projects: [project, null], states: IN_NOTES });
  const said = stemsOf(text);
  return entries
    .filter(({ state, doubt }) => state !== "held" || doubt === "unsure")
    .map((entry) => ({ entry, shared: [...stemsOf(entry.text)].filter((stem) => said.has(stem)).length }))
    .sort((a, b) => b.shared - a.shared || b.entry.time - a.entry.time)
    .slice(0, LINES_SHOWN)
    .map(({ entry }) => entry)
    .sort((a, b) => a.time - b.time);
}

/** One call for parts of one project, which are given in the order in which they were said. */
export async function readByModel(run: Run, parts: Part[]): Promise<Findings | Exclude<Answer, { reply: Reply }>> {
  if (run.modelAway) return run.modelAway;
  const { config } = run.context;
  const { project, trail } = parts[0]!;
  const dateOf = ({ time }: { time: number }): string => dayOf(time, config.time_zone);
  const turns = parts.flatMap((part) => part.turns).filter(({ excerpt }) => excerpt.text);
  const messages = turns.map((turn, index) => {
    const { memory, excerpt } = turn;
    const likely = isUser(config, memory) && !isAnswer(memory.text) && statementsIn(turn).length > 0;
    const last = turns[index - 1]?.memory;
    const opens = memory.conversation !== last?.conversation;
    return {
      n: index + 1,
      ...(opens && memory.kind === "message" && { opens }),
      ...((opens || dateOf(memory) !== dateOf(last!)) && { date: dateOf(memory) }),
      speaker: memory.speaker ?? "note",
      ...excerpt,
      ...(likely && { likely }),
    };
  });
  const isNotes = trail.kind === "notes";
  const shown = isNotes ? [] : await relatedEntries(run, project, messages.map(({ text }) => text).join("\n"));
  const library = shown.map((entry, index) => ({ n: index + 1, date: dateOf(entry), text: entry.text }));
  const input = { project: project && shortName(project), library, messages };
  const answer = await ask(run.context, isNotes ? EXTRACT : DISTIL, input, run);
  return "reply" in answer ? findInReply(config, turns, shown, answer.reply) : answer;
}
