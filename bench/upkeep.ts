// Searches of `haima mcp` and `haima serve` while their own sleep reads many conversations: [COUNT]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { openMemory } from "./built.ts";
import { historyWithRules, TOOLS } from "./chats-with-rules.ts";
import { CLI, millisecondsOf, percentile, report, rounded, scratchFolder } from "./measure.ts";
import { mine, startMcp } from "./product.ts";
import { writeHaystack } from "./suites.ts";

const BETWEEN_SEARCHES_MS = 50;
const IDLE_SEARCHES = 150;
const COUNT = Number(process.argv[2] ?? 1000);

interface Server {
  search(input: object): Promise<unknown>;
  close(): Promise<unknown>;
}

async function startServe(env: NodeJS.ProcessEnv, token: string): Promise<Server> {
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0"], { env, stdio: ["ignore", "ignore", "pipe"] });
  const [line] = await once(createInterface({ input: child.stderr }), "line");
  const init = { method: "POST", headers: { authorization: `Bearer ${token}` } };
  return {
    async search(input) {
      const response = await fetch(`${JSON.parse(line).url}/v1/search`, { ...init, body: JSON.stringify(input) });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
    close: () => once(child.kill() && child, "exit"),
  };
}

async function searchWhile(server: Server, goesOn: (done: number) => boolean): Promise<number[]> {
  const times: number[] = [];
  for (; goesOn(times.length); await pause(BETWEEN_SEARCHES_MS))
    times.push(
      await millisecondsOf(() => server.search({ query: `Why did we choose ${TOOLS[times.length % TOOLS.length]}?` })),
    );
  return times;
}

const mined = scratchFolder();
writeHaystack(historyWithRules(COUNT), join(mined, "files"));
mine(join(mined, "files"), ["--project", "suite"], { HOME: mined });

for (const [name, start] of [
  ["mcp", (env: NodeJS.ProcessEnv) => startMcp(env)],
  ["serve", startServe],
] as const) {
  const env = { HOME: scratchFolder() };
  cpSync(join(mined, ".haima"), join(env.HOME, ".haima"), { recursive: true });
  const owner = await openMemory({ environment: env, upkeep: false });
  await owner.config({ key: "sleep.enabled", value: "false" });
  await owner.config({ key: "sleep.idle_minutes", value: "0.01" });
  const server = await start(env, (await owner.createToken({ agent: "bench" })).token);
  const searchIdle = (): Promise<number[]> => searchWhile(server, (done) => done < IDLE_SEARCHES);
  // The first searches are not yet compiled.
  await searchIdle();
  const before = await searchIdle();

  await owner.config({ key: "sleep.enabled", value: "true" });
  while (!(await owner.sleepStatus()).running) await pause(100);
  let isSleeping = true;
  const searching = searchWhile(server, () => isSleeping);
  while ((await owner.sleepStatus()).running) await pause(1000);
  isSleeping = false;
  const during = await searching;
  const [run] = (await owner.sleepStatus()).runs;
  const idle = percentile([...before, ...(await searchIdle())], 0.95);
  const p95 = percentile(during, 0.95);
  report({
    name,
    sleep: run?.counts,
    searches: during.length,
    idle_p95_ms: rounded(idle),
    p95_ms: rounded(p95),
    ratio: rounded(p95 / idle),
    longest_ms: rounded(Math.max(...during)),
  });
  await Promise.all([server.close(), owner.close()]);
}
