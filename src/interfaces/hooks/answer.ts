import { messageOf } from "../../base/errors.ts";
import { within } from "../../base/within.ts";
import type { Answer } from "../../outside/hosts/adapter.ts";
import { updateHostState } from "../../outside/hosts/host-state.ts";
import { ADAPTERS } from "../../outside/hosts/names.ts";
import type { Environment } from "../../store/settings/settings.ts";
import { hookSettings } from "../../workflows/capture/hook-settings.ts";
import { Spool } from "../../workflows/capture/spool.ts";
import { noteEvent, type Urgency } from "../../workflows/capture/turns.ts";
import type { Connection } from "../client/connect.ts";
import type { HookEvent, Occasion } from "./event.ts";

/** Of the time that a host gives a hook. The rest is for the way back. */
const WORKING_SHARE = 0.8;
const CATCH_UP_SHARE = 0.5;

/** What differs between a hook that is a process of its own, and one that a running process answers. */
export interface Setting {
  home: string;
  environment: Environment;
  /** When the host began to wait. */
  began: number;
  /** The host stops listening at the timeout, also for a wake-up. */
  isStrict?: boolean;
  connection(event: HookEvent): Promise<Connection>;
  capture(urgency: Urgency): Promise<void>;
}

async function ask(event: HookEvent, occasions: Occasion[], setting: Setting, timeoutMs: number): Promise<Answer> {
  const [{ injection, fitted }, { call, config }] = [await import("./injection.ts"), await setting.connection(event)];
  if (event.name === "SessionStart") {
    const [{ catchUp }, { connect }] = [
      await import("../../workflows/capture/catch-up.ts"),
      await import("../client/connect.ts"),
    ];
    await within(setting.began + CATCH_UP_SHARE * timeoutMs - Date.now(), catchUp(connect, config, event.entry));
  }
  const answers: Answer[] = [];
  for (const occasion of occasions) answers.push(await injection(call, event, occasion));
  return {
    context: fitted(answers.flatMap(({ context }) => context || [])),
    notice: answers.findLast(({ notice }) => notice)?.notice,
  };
}

async function answerOf(event: HookEvent, spool: Spool, setting: Setting): Promise<Answer> {
  const { name, occasion, entry, subagent } = event;
  const { home, environment, began } = setting;
  if (!occasion) return { context: "" };
  const { every, recall, timeoutMs } = await hookSettings(home, environment);
  // A wake-up that came too late goes with the next prompt.
  const wakes = name === "SessionStart" || ("prompt" in occasion && spool.owesWakeUp(entry));
  const occasions: Occasion[] =
    "start" in occasion ? [occasion] : [...(wakes ? [{ start: true } as const] : []), ...(recall ? [occasion] : [])];
  const key = JSON.stringify([name, entry.conversation, subagent, occasion]);
  if (occasions.length === 0 || !spool.claim(key, JSON.stringify([process.argv, environment.CLAUDE_PLUGIN_ROOT])))
    return { context: "", every };
  if (wakes) spool.oweWakeUp(entry, true);
  const left = began + WORKING_SHARE * timeoutMs - Date.now();
  const answer = left > 0 ? await within(left, ask(event, occasions, setting, timeoutMs)) : undefined;
  if (!answer || (setting.isStrict && Date.now() > began + timeoutMs)) return { context: "", every };
  if (wakes) spool.oweWakeUp(entry, false);
  return { ...answer, every };
}

/** Notes an event for capture, and gives what the host should be told. It never throws. */
export async function answer(event: HookEvent, setting: Setting): Promise<Answer> {
  const { home, environment } = setting;
  let answered: Answer = { context: "" };
  try {
    const spool = new Spool(home);
    const urgency = await noteEvent(spool, event.name, event.entry, () => hookSettings(home, environment));
    answered = await answerOf(event, spool, setting).finally(() => urgency && setting.capture(urgency));
  } catch (error) {
    const failure = { time: Date.now(), message: `${event.name}: ${messageOf(error)}` };
    await updateHostState(home, event.entry.host, { error: failure }).catch(() => undefined);
  }
  return answered;
}

function commonReply(hookEventName: string, { context, notice }: Answer): unknown {
  return context && { hookSpecificOutput: { hookEventName, additionalContext: context }, systemMessage: notice };
}

/** The lines of JSON that the host reads. */
export function printed({ entry, ownName }: HookEvent, answered: Answer): string {
  const { reply = commonReply } = ADAPTERS[entry.host];
  return [reply(ownName, answered)]
    .flat()
    .flatMap((line) => (line ? `${JSON.stringify(line)}\n` : []))
    .join("");
}
