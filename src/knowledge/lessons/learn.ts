import { setImmediate as yieldToOthers } from "node:timers/promises";
import { stepOf } from "../../memory/memories/steps.ts";
import type { Db } from "../../store/db/database.ts";
import { defineService, type Runtime } from "../../store/runtime/context.ts";
import { checkRunsIn } from "./checks.ts";
import { failuresIn, REACH } from "./episode.ts";
import type { Event } from "./remedy.ts";
import { backlogOf, type Derived, eventRows, reachBack, saveDerived, THE_START, turnOf } from "./sql.ts";

const STEPS_A_ROUND = 300;
const CONVERSATIONS_A_ROUND = 10;

async function eventsOf(db: Db, conversation: string, since: number): Promise<(Event & { project: string | null })[]> {
  return (await eventRows(db, conversation, since)).map(({ id, time, project, kind, speaker, text, context: json }) => {
    const context = JSON.parse(json ?? "null");
    const isAgents = kind === "message" && speaker === "assistant" && !context?.proposal;
    const isPrompt = kind === "message" && speaker === "user";
    return { id, time, project, step: stepOf({ kind, text, context }), text: isAgents ? text : undefined, isPrompt };
  });
}

async function derive(db: Db, conversation: string, firstNew: number | null): Promise<Derived> {
  const since = (firstNew === null ? undefined : await reachBack(db, conversation, firstNew, REACH)) ?? THE_START;
  const events = await eventsOf(db, conversation, since);
  const projectOf = new Map(events.map(({ id, project }) => [id, project]));
  return { conversation, since, projectOf, failures: failuresIn(events), checkRuns: checkRunsIn(events) };
}

/** Reads a part of what is new. Returns whether there may be more. */
async function learnSome({ db }: Runtime, waits: boolean): Promise<boolean> {
  const turn = await turnOf(db);
  const { conversations, advance } = await backlogOf(db, STEPS_A_ROUND, CONVERSATIONS_A_ROUND);
  if (db.isReadOnly || (conversations.size === 0 && advance === 0)) return false;
  const derived: Derived[] = [];
  for (const [conversation, firstNew] of conversations) derived.push(await derive(db, conversation, firstNew));
  const save = async (tx: Db): Promise<void> => {
    // Otherwise another process did this meanwhile, or something that was read here has since been forgotten.
    if ((await turnOf(tx)) === turn) await saveDerived(tx, derived, advance);
  };
  await (waits ? db.write(save) : db.tryWrite(save));
  return true;
}

const underWay = defineService((): { all?: Promise<void> } => ({}));

/** Brings the lessons up to date with the steps. It reads only what is new, and the few commands before that. */
export function learn(runtime: Runtime, signal?: AbortSignal): Promise<void> {
  const state = underWay(runtime);
  const all = (state.all ?? Promise.resolve()).then(async () => {
    while (!signal?.aborted && (await learnSome(runtime, true))) await yieldToOthers();
  });
  state.all = all.catch(() => undefined);
  return all;
}

/** For a caller who must not wait: a long backlog, as after a large import, is left to the job. */
export async function learnBriefly(runtime: Runtime): Promise<void> {
  await learnSome(runtime, false);
}
