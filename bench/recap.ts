// How long a week's recap takes in a store of ten times the size, the two asked in turn.
import { join } from "node:path";
import type { Haima } from "../src/index.ts";
import { openMemory } from "./built.ts";
import { millisecondsOf, percentile, report, rounded, scratchFolder } from "./measure.ts";

const NOW = Date.UTC(2026, 5, 30);
const WEEK = 7 * 86_400_000;
const CONVERSATIONS_A_WEEK = 25;
const MESSAGES = 30;
const ROUNDS = 15;

function conversation(n: number): object {
  const messages = Array.from({ length: MESSAGES }, (_, at) => ({
    speaker: at % 2 ? "assistant" : "user",
    text: at % 2 ? `Let me look. Service ${n} now retries ${at} times.` : `Make service ${n} retry, step ${at}`,
    time: NOW - Math.round(((n + 1) * WEEK) / CONVERSATIONS_A_WEEK) + at * 1000,
    work: { branch: `topic-${n % 5}`, files: at % 2 ? [] : [`src/file-${(n + at) % 300}.ts`] },
  }));
  return { kind: "conversation", key: `bench:${n}`, project: n === 90 ? "quiet" : "shop", messages };
}

async function storeOf(weeks: number): Promise<Haima> {
  const HOME = scratchFolder();
  const memory = await openMemory({ environment: { HOME }, directory: HOME, time_zone: "UTC", now: () => NOW });
  for (let week = weeks - 1; week >= 0; week--) {
    const records = Array.from({ length: CONVERSATIONS_A_WEEK }, (_, n) =>
      conversation(week * CONVERSATIONS_A_WEEK + n),
    );
    const file = { path: join(HOME, `${week}.jsonl`), modified: NOW, cursor: null, fingerprint: null, records };
    await memory.upload({ files: [file as never] });
  }
  return memory;
}

const stores = [await storeOf(4), await storeOf(40)];
const since = new Date(NOW - WEEK).toISOString();
const CALLS: Record<string, (memory: Haima) => Promise<number>> = {
  week: async (memory) => (await memory.recap({ since })).conversations.length,
  "week of a project": async (memory) => (await memory.recap({ since, project: "shop" })).conversations.length,
  "week of a file": async (memory) => (await memory.recap({ since, file: "file-20.ts" })).conversations.length,
  "quiet project": async (memory) => (await memory.recap({ project: "quiet" })).conversations.length,
  "left off": async (memory) =>
    (await memory.wakeUp({ project: "shop", preview: true })).lines.filter(({ layer }) => layer === "left_off").length,
};
for (const [name, call] of Object.entries(CALLS)) {
  const times: number[][] = [[], []];
  const found = await Promise.all(stores.map(call));
  if (!found[0] || found[0] !== found[1]) throw new Error(`${name} found ${found.join(" and ")}`);
  for (let round = 0; round < ROUNDS; round++)
    for (const [at, memory] of stores.entries()) times[at]!.push(await millisecondsOf(() => call(memory)));
  const [small, large] = times.map((own) => percentile(own, 0.5)) as [number, number];
  report({ name, found: found[0], small_ms: rounded(small), large_ms: rounded(large), ratio: rounded(large / small) });
}
for (const memory of stores) await memory.close();
