// Plays a developer's failed commands in order, in this process, against the lessons of the earlier conversations.
import { readLive } from "../src/knowledge/lessons/at-failure.ts";
import { failuresIn } from "../src/knowledge/lessons/episode.ts";
import { type Learnt, lessonsOf, type Met } from "../src/knowledge/lessons/lesson.ts";
import {
  type Candidate,
  candidatesFor,
  choose,
  exampleFor,
  rarityIn,
  type Signs,
} from "../src/knowledge/lessons/match.ts";
import type { Event } from "../src/knowledge/lessons/remedy.ts";
import { textOf } from "../src/knowledge/lessons/text.ts";
import { judgeRun } from "../src/outside/sources/command-outcome.ts";
import { withoutFileContent } from "../src/outside/sources/shell.ts";
import type { Conversation, Haystack } from "./suites.ts";

export interface Snag {
  at: string;
  group: string;
  answer: string[];
}

export type History = Haystack & { snags?: Snag[]; repeats?: Omit<Snag, "answer">[]; quiet_steps?: string[] };

/** One failed command, with the lessons that it could be told. */
export interface Trial {
  id: string;
  conversation: string;
  command: string;
  snag?: Snag;
  /** A further repeat of a snag, which is fitted to and not scored. */
  repeat?: Snag;
  isQuiet: boolean;
  candidates: (Candidate & { text: string })[];
  ms: number;
}

/** The suites write a repository's folder as /project, and a real host would not. */
const placed = (text: string): string => text.replace(/(?<![\w.])\/project\b/g, "/Users/developer/Code/project");

function eventsOf({ messages }: Conversation, began: number): Event[] {
  let edited: string[] = [];
  return messages.flatMap(({ id, speaker, text, tool = "", input = {}, failed }, at): Event | Event[] => {
    const time = began + at;
    if (speaker === "assistant") return { id, time, text };
    if (speaker === "user") return { id, time, isPrompt: true };
    if (/Edit|Write$|patch/.test(tool) && tool !== "TodoWrite" && !failed) edited.push(String(input.file_path));
    if (tool !== "Bash") return [];
    const command = placed(String(input.command));
    const judged = judgeRun({ command, output: placed(text), failed, exit: failed ? undefined : 0 });
    if (judged.outcome === "refused" && !judged.error) return [];
    const step = { ...judged, command: withoutFileContent(command), edited };
    edited = [];
    return { id, time, step };
  });
}

export function play({ conversations = [], snags = [], repeats = [], quiet_steps = [] }: History): {
  trials: Trial[];
  lessons: Learnt[];
} {
  const failures: Met[] = [];
  const trials: Trial[] = [];
  for (const [n, conversation] of conversations.toSorted((a, b) => a.time.localeCompare(b.time)).entries()) {
    const [lessons, rarity] = [lessonsOf(failures).filter(({ hasStopped }) => !hasStopped), rarityIn(failures)];
    for (const { id, input, text } of conversation.messages.filter(({ tool, failed }) => tool === "Bash" && failed)) {
      const [command, start] = [placed(String(input!.command)), process.cpuUsage()];
      const failed = readLive(command, placed(text));
      const candidates = (failed ? candidatesFor(failed, lessons, rarity) : []).map((candidate) => ({
        ...candidate,
        text: textOf(exampleFor(candidate, failed!)),
      }));
      const ms = process.cpuUsage(start).user / 1_000;
      const group = repeats.find(({ at }) => at === id)?.group;
      const [snag, repeat] = [snags.find(({ at }) => at === id), snags.find((one) => one.group === group)];
      trials.push({
        id,
        conversation: conversation.id,
        command,
        snag,
        repeat,
        isQuiet: quiet_steps.includes(id),
        candidates,
        ms,
      });
    }
    const own = failuresIn(eventsOf(conversation, n * 1e6));
    failures.unshift(...own.reverse().map((failure) => ({ ...failure, conversation: conversation.id })));
  }
  return { trials, lessons: lessonsOf(failures) };
}

export function holds(text: string, { answer }: Snag): boolean {
  const plain = (some: string): string => some.toLowerCase().replace(/[\s>`*]+/g, "");
  return answer.some((phrase) => plain(text).includes(plain(phrase)));
}

export interface Told {
  trial: Trial;
  text: string;
  isRemedied: boolean;
}

/** What each failure is told. A lesson is told once in a conversation, and holds for the rest of it. */
export function tell(trials: Trial[], weights?: Signs): Told[] {
  const handed = new Map<string, Map<string, string>>();
  return trials.map((trial) => {
    const own = handed.get(trial.conversation) ?? new Map<string, string>();
    handed.set(trial.conversation, own);
    const chosen = (choose(trial.candidates, weights) as Trial["candidates"]).find(
      ({ learnt }) => !own.has(learnt.key),
    );
    const text = chosen?.text ?? "";
    if (text) own.set(chosen!.learnt.key, text);
    return { trial, text, isRemedied: trial.snag !== undefined && holds([...own.values()].join("\n"), trial.snag) };
  });
}
