import type { MemoryFilter } from "../../memory/memories/memory.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { leftToDo, stillOpen, WITNESSES } from "./open.ts";
import { endOf, messagesIn, outlineOf, partsOf, type Said, type Turn, turnsOf } from "./outline.ts";
import type { RecapOutput } from "./output.ts";
import { conversationsAfter, latestConversations, namesHolding, type RecapFilter, untaintedTitles } from "./sql.ts";
import { isOpen, lastBranch, lastOf, MESSAGES_AN_END, type Transcript, todosOf, transcriptOf } from "./transcript.ts";

function spanOf(turns: Turn[]): { started: number; ended: number } {
  const messages = messagesIn(turns);
  return { started: messages[0]!.time, ended: endOf(messages.at(-1)!) };
}

/** With a period, the parts are those that fall in it. `next` is what is still open. */
export function recapOf(
  { id, agent, project, messages }: Transcript,
  next: string[],
  { since = -Infinity, until = Infinity }: MemoryFilter = {},
): RecapOutput {
  const turns = turnsOf(messages);
  const told = (some: Turn[], { asked, outcome, sources } = outlineOf(some)): RecapOutput["parts"][number] => {
    const { started, ended } = spanOf(some);
    return { started: isoTime(started), ended: isoTime(ended), asked, outcome, sources };
  };
  const outline = outlineOf(turns);
  const open = todosOf(messages).filter(isOpen);
  const isLeftOpen = open.length > 0 && next.length > 0;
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
    unfinished: outline.isCutOff || isLeftOpen,
    next,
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

/** A long conversation is told from its turns on the branch, and from its parts that changed the file. */
function narrowed(
  transcript: Transcript,
  { branch, branches = branch ? [branch] : [], file, files }: RecapFilter,
): Transcript {
  const names = (files ?? (file ? [file] : [])).map((name) => name.replaceAll("\\", "/").toLowerCase());
  const isWanted = (path: string): boolean => names.some((name) => path.toLowerCase().includes(name));
  const some = (groups: Turn[][], test: (message: Said) => unknown): Turn[] => {
    const kept = groups.filter((group) => messagesIn(group).some(test));
    return (kept.length > 0 ? kept : groups).flat();
  };
  const onBranch = some(
    turnsOf(transcript.messages).map((turn) => [turn]),
    (message) => branches.includes(message.branch ?? ""),
  );
  return { ...transcript, messages: messagesIn(some(partsOf(onBranch), ({ work }) => work?.files?.some(isWanted))) };
}

/** Newest first. Where no file or branch has the whole name that was given, those that hold it count. */
export async function listRecaps(
  context: Context,
  given: MemoryFilter,
  limit: number,
  offset = 0,
): Promise<RecapOutput[]> {
  const { db, caller } = context;
  const filter = await namesHolding(db, caller, given);
  const ids = (await latestConversations(db, caller, filter, offset + limit)).slice(offset);
  const titles = await untaintedTitles(db, ids);
  const witnesses = new Map<string, Transcript | undefined>();
  const recaps: RecapOutput[] = [];
  for (const id of ids) {
    const whole = await transcriptOf(context, id);
    if (!whole) continue;
    const transcript = narrowed(whole, filter);
    const items = leftToDo(transcript);
    const later = items.length > 0 ? await conversationsAfter(db, caller, whole, lastOf(transcript), WITNESSES) : [];
    for (const other of later.filter((one) => !witnesses.has(one)))
      witnesses.set(other, await transcriptOf(context, other, MESSAGES_AN_END));
    const next = stillOpen(items, transcript, [whole, ...later.flatMap((other) => witnesses.get(other) ?? [])]);
    recaps.push({ ...recapOf(transcript, next, filter), title: titles.get(id) ?? null });
  }
  return recaps;
}
