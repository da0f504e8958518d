import { shorten } from "../../base/text/shorten.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import { objectOf, stringOf, tryJson } from "../../outside/sources/json.ts";
import { type Todo, Work } from "../../outside/sources/work-shape.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { endOf, messagesIn, nextOf, outlineOf, partsOf, type Said, type Turn, turnsOf } from "./outline.ts";
import type { RecapOutput } from "./output.ts";
import { latestConversations, messagesOf, untaintedTitles } from "./sql.ts";

const MOST_NEXT = 20;
const ITEM_TOKENS = 60;

/** A conversation as one viewer may see it. Nothing of a recap is stored, so it cannot outlive what it quotes. */
export interface Transcript {
  id: string;
  agent: string;
  project: string | null;
  directory: string | undefined;
  messages: Said[];
}

export async function transcriptOf(
  { db, caller }: Context,
  id: string,
  ends?: number,
): Promise<Transcript | undefined> {
  const rows = (await messagesOf(db, caller, id, ends)).sort((a, b) => a.time - b.time);
  const contexts = rows.map(({ context }) => objectOf(tryJson(context ?? "{}")));
  const messages = rows.map(({ id, speaker, text, time }, at): Said => {
    const { branch, work } = contexts[at]!;
    // An import may bring any context.
    return { id, speaker, text, time, branch: stringOf(branch), work: work ? Work.safeParse(work).data : undefined };
  });
  const [first] = rows;
  return (
    first && { id, agent: first.agent, project: first.project, directory: stringOf(contexts[0]!.directory), messages }
  );
}

/** The to-do list as these messages leave it. */
export function todosOf(messages: Said[]): Todo[] {
  let todos: Todo[] = [];
  for (const { work } of messages) {
    todos = [...(work?.todos ?? todos)];
    for (const change of work?.todoChanges ?? []) {
      const at = todos.findIndex(({ id }) => id !== undefined && id === change.id);
      const { text = todos[at]?.text, state = todos[at]?.state } = change;
      todos[at < 0 ? todos.length : at] = { id: change.id, text, state };
    }
  }
  return todos.filter(({ text }) => text);
}

export function isOpen({ state }: Todo): boolean {
  return state !== "done" && state !== "dropped";
}

/** The open to-dos, then what the last reply names as left to do. */
export function leftToDo(messages: Said[]): string[] {
  const todos = todosOf(messages).flatMap((todo) => (isOpen(todo) ? todo.text! : []));
  return [...new Set([...todos, ...nextOf(turnsOf(messages))])]
    .slice(0, MOST_NEXT)
    .map((item) => shorten(item, ITEM_TOKENS));
}

export function lastBranch(messages: Said[]): string | null {
  return messages.findLast(({ branch }) => branch)?.branch ?? null;
}

function spanOf(turns: Turn[]): { started: number; ended: number } {
  const messages = messagesIn(turns);
  return { started: messages[0]!.time, ended: endOf(messages.at(-1)!) };
}

/** With a period, the parts are those that fall in it. */
export function recapOf(
  { id, agent, project, messages }: Transcript,
  { since = -Infinity, until = Infinity }: MemoryFilter = {},
): RecapOutput {
  const turns = turnsOf(messages);
  const told = (some: Turn[], { asked, outcome, sources } = outlineOf(some)): RecapOutput["parts"][number] => {
    const { started, ended } = spanOf(some);
    return { started: isoTime(started), ended: isoTime(ended), asked, outcome, sources };
  };
  const outline = outlineOf(turns);
  const open = todosOf(messages).filter(isOpen);
  const parts = partsOf(turns);
  const commits = messages.flatMap(({ work }) => work?.commits ?? []);
  const holdsQuotedWork = ({ work }: Said): boolean =>
    Boolean(work?.commits?.length) ||
    [...(work?.todos ?? []), ...(work?.todoChanges ?? [])].some(({ text }) => open.some((todo) => todo.text === text));
  return {
    id,
    title: null,
    agent,
    project,
    branch: lastBranch(messages),
    ...told(turns, outline),
    sources: [...new Set([...outline.sources, ...messages.filter(holdsQuotedWork).map((message) => message.id)])],
    unfinished: outline.isCutOff || open.length > 0,
    next: leftToDo(messages),
    files: [...new Set(messages.flatMap(({ work }) => work?.files ?? []))],
    commits: [...new Set(commits.map(({ hash, subject }) => (hash ? `${hash} ${subject}` : subject)))],
    messages: messages.length,
    parts: (parts.length > 1 ? parts : [])
      .filter((part) => spanOf(part).ended >= since && spanOf(part).started < until)
      .map((part) => told(part)),
  };
}

/** The current project, unless it has had no conversation yet. */
export async function nearby({ db, caller }: Context, filter: MemoryFilter): Promise<MemoryFilter> {
  const here = caller.place.project;
  if (filter.project !== undefined || filter.chat !== undefined || here === undefined) return filter;
  const isKnown = (await latestConversations(db, caller, { project: here }, 1)).length > 0;
  return isKnown ? { ...filter, project: here } : filter;
}

/** Newest first. */
export async function listRecaps(
  context: Context,
  filter: MemoryFilter,
  limit: number,
  offset = 0,
): Promise<RecapOutput[]> {
  const ids = (await latestConversations(context.db, context.caller, filter, offset + limit)).slice(offset);
  const titles = await untaintedTitles(context.db, ids);
  const recaps: RecapOutput[] = [];
  for (const id of ids) {
    const transcript = await transcriptOf(context, id);
    if (transcript) recaps.push({ ...recapOf(transcript, filter), title: titles.get(id) ?? null });
  }
  return recaps;
}
