// How long a host waits for each hook, against `node -e 0`, on a store of 20,000 memories.
import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CLI, percentile, report, rounded, scratchFolder } from "./measure.ts";

const ROUNDS = 11;
const HOME = scratchFolder();

function run(args: string[], input = ""): { ms: number; stdout: string } {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    env: { HOME },
    cwd: HOME,
    input,
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stderr);
  return { ms: performance.now() - started, stdout };
}

function jsonLines(name: string, count: number, line: (n: number) => object): string {
  writeFileSync(join(HOME, name), Array.from({ length: count }, (_, n) => `${JSON.stringify(line(n))}\n`).join(""));
  return join(HOME, name);
}

const said = (n: number): string =>
  n % 10 ? `第 ${n} 次部署之後延遲降了 ${n % 97} 毫秒` : `We decided to move service ${n} to port ${7000 + n}`;
run([
  CLI,
  "mine",
  jsonLines("store.jsonl", 20_000, (n) => ({ role: "user", content: said(n), timestamp: Date.now() - n * 60_000 })),
]);
for (let n = 0; n < 10; n++) run([CLI, "remember", `我們決定第 ${n} 號服務週五不部署`]);
const transcript = jsonLines("live.jsonl", 500, (n) => ({
  type: "user",
  uuid: `u${n}`,
  sessionId: "s",
  message: { content: said(n) },
}));

const times = new Map<string, number[]>();
for (let round = 0; round < ROUNDS; round++) {
  for (const name of ["node", "Stop", "UserPromptSubmit", "SessionStart"]) {
    const event = JSON.stringify({ hook_event_name: name, session_id: "s", transcript_path: transcript, cwd: HOME });
    const { ms, stdout } = run(name === "node" ? ["-e", "0"] : [CLI, "hook"], event);
    if (name === "SessionStart" && !stdout.includes("週五")) throw new Error(`No wake-up: ${stdout}`);
    times.set(name, [...(times.get(name) ?? []), ms]);
    // Each hook is timed at its slowest, when it has to start the import itself.
    while (existsSync(join(HOME, ".haima/spool/lock"))) await setTimeout(50);
    await setTimeout(100);
  }
}

const median = (name: string): number => percentile(times.get(name)!, 0.5);
for (const name of times.keys())
  report({ name, median_ms: rounded(median(name), 0), times_node: rounded(median(name) / median("node")) });
