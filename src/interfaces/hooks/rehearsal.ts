import { setImmediate as nextTurn } from "node:timers/promises";
import type { Connection } from "../client/connect.ts";

const MOST_CPU_MICROSECONDS = 700_000;
const MOST_PROMPTS = 30;
const MESSAGES_READ = 400;
const FAILURE = { command: "npm test", error: "Error: Cannot find module './config'" };
const PROMPT = "Why does the build fail after the change to the settings file?";

/**
 * The first recalls of a process are several times slower than later ones, so it makes a few while the user types, and
 * keeps no record of them. The project's own last prompts load what its language needs.
 */
export async function rehearse({ call, caller }: Connection, stop: AbortSignal): Promise<void> {
  const began = process.cpuUsage();
  const latest = { kind: "message", project: caller.place.project, limit: MESSAGES_READ, budget: 100 } as const;
  const { memories } = await call("list_memories", latest).catch(() => ({ memories: [] }));
  const prompts = memories.flatMap(({ speaker, text }) => (speaker === "user" ? { prompt: text } : []));
  for (const input of [{ prompt: PROMPT }, FAILURE, ...prompts.slice(0, MOST_PROMPTS)]) {
    await nextTurn();
    if (stop.aborted || process.cpuUsage(began).user > MOST_CPU_MICROSECONDS) return;
    await call("recall", { ...input, conversation: "rehearsal", preview: true });
  }
}
