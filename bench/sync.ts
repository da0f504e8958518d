// Sync against `status` and `mine`, on an encrypted folder. Argument: how many memories (default 100,000).
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, percentile, report, rounded, scratchFolder } from "./measure.ts";
import { CHINESE, ENGLISH, prose } from "./prose.ts";

const MESSAGES_A_FILE = 200;
const IDLE_RUNS = 5;
const REPORT_CPU = `data:text/javascript,import{isMainThread}from"node:worker_threads";if(isMainThread)process.on("exit",()=>console.error("cpu",process.cpuUsage().user+process.cpuUsage().system))`;

const count = Number(process.argv[2] ?? 100_000);
const root = scratchFolder();
const [chats, folder] = [join(root, "chats"), join(root, "folder")];

interface Cost {
  seconds: number;
  cpu: number;
  output: Record<string, number>;
}

function haima(machine: string, ...args: string[]): Cost {
  const env = { HOME: root, HAIMA_HOME: join(root, machine), HAIMA_SYNC_KEY: "a passphrase" };
  const started = performance.now();
  const run = spawnSync(process.execPath, ["--import", REPORT_CPU, CLI, "--json", ...args], {
    env,
    cwd: root,
    encoding: "utf8",
  });
  if (run.status !== 0) throw new Error(run.stderr);
  const cpu = Number(/^cpu (\d+)/m.exec(run.stderr)![1]) / 1e6;
  return { seconds: (performance.now() - started) / 1000, cpu, output: JSON.parse(run.stdout) };
}

function folderBytes(): number {
  return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
}

function compare(step: string, cost: Cost, base: Cost): void {
  const [seconds, cpu] = [rounded(cost.seconds), rounded(cost.cpu)];
  report({
    step,
    seconds,
    cpu,
    time_ratio: rounded(cost.seconds / base.seconds),
    cpu_ratio: rounded(cost.cpu / base.cpu),
  });
}

function median(costs: Cost[]): Cost {
  const of = (name: "seconds" | "cpu"): number =>
    percentile(
      costs.map((cost) => cost[name]),
      0.5,
    );
  return { seconds: of("seconds"), cpu: of("cpu"), output: {} };
}

mkdirSync(chats);
for (let from = 0; from < count; from += MESSAGES_A_FILE) {
  const messages = Array.from({ length: Math.min(MESSAGES_A_FILE, count - from) }, (_, at) => ({
    role: at % 2 ? "assistant" : "user",
    content: prose(from % (4 * MESSAGES_A_FILE) ? ENGLISH : CHINESE, 40),
    timestamp: new Date(Date.UTC(2025, 0, 1) + (from + at) * 60_000).toISOString(),
  }));
  writeFileSync(join(chats, `${from}.jsonl`), messages.map((message) => `${JSON.stringify(message)}\n`).join(""));
}

const mined = haima("laptop", "mine", chats, "--project", "bench");
compare("mine", mined, mined);
compare("first sync, sending", haima("laptop", "sync", folder), mined);
const received = haima("desktop", "sync", folder);
compare("first sync, receiving", received, mined);
report({ memories: received.output.received, folder_mb: rounded(folderBytes() / 2 ** 20) });

haima("laptop", "sync");
const idle = Array.from({ length: IDLE_RUNS }, () => [haima("laptop", "sync"), haima("laptop", "status")] as const);
compare("nothing new, against status", median(idle.map(([sync]) => sync)), median(idle.map(([, status]) => status)));

const before = folderBytes();
for (let note = 0; note < 10; note++) haima("laptop", "remember", prose(ENGLISH, 40));
haima("laptop", "sync");
report({ step: "ten new memories", received: haima("desktop", "sync").output.received, bytes: folderBytes() - before });
