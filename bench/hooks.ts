// How long a host waits for each hook, against `node -e 0`, and what five idle servers cost: SUITE [STORE]
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { transcriptOf } from "./histories.ts";
import { CLI, millisecondsOf, percentile, report, rounded, scratchFolder } from "./measure.ts";
import { startMcp } from "./product.ts";
import { type Conversation, type Haystack, readSuite } from "./suites.ts";

const PLAYED = 8;
const MOST_EVENTS = 60;
const IDLE_SECONDS = 30;
const HOUR = 3_600_000;

type Event = { hook_event_name: string } & Record<string, unknown>;

/** A user of a Claude Code that can call the server, whose store holds these conversations. */
function userWith(stored: Conversation[]): NodeJS.ProcessEnv {
  const HOME = scratchFolder();
  const env = {
    HOME,
    PATH: join(HOME, "bin"),
    HAIMA_PROJECT: "/project",
    HAIMA_AGENT: "claude-code",
    HAIMA_RECALL_TIMEOUT_SECONDS: "60",
  };
  const logs = join(HOME, ".claude", "projects", "-project");
  for (const folder of [logs, env.PATH]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(env.PATH, "claude"), "#!/bin/sh\necho 2.1.358\n", { mode: 0o755 });
  for (const [n, conversation] of stored.entries())
    writeFileSync(join(logs, `${n}.jsonl`), transcriptOf(conversation, Date.now() - (stored.length - n) * HOUR));
  for (const args of [["mine", "--source", "claude-code"], ["sleep"], ["setup", "claude-code", "--yes"]])
    run(env, [CLI, ...args]);
  return env;
}

function run(env: NodeJS.ProcessEnv, args: string[], input = ""): void {
  const { status, stderr } = spawnSync(process.execPath, args, { env, cwd: env.HOME, input, encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
}

function eventsOf({ messages }: Conversation): Event[] {
  const events = messages.flatMap(({ speaker, text, tool, input: tool_input, failed }): Event[] => {
    if (speaker === "user") return [{ hook_event_name: "UserPromptSubmit", prompt: text }];
    if (tool !== "Bash") return [];
    if (failed) return [{ hook_event_name: "PostToolUseFailure", tool_input, error: text }];
    return [{ hook_event_name: "PostToolUse", tool_input, tool_response: { stdout: text } }];
  });
  return events.slice(0, MOST_EVENTS);
}

async function importEnded({ HOME }: NodeJS.ProcessEnv): Promise<void> {
  while (spawnSync("ps", ["-ewwo", "args"], { encoding: "utf8" }).stdout.includes(`--home ${HOME}`)) await pause(500);
}

async function measureHooks(env: NodeJS.ProcessEnv, played: Conversation[]): Promise<void> {
  const times = new Map<string, number[]>();
  const time = async (name: string, work: () => unknown): Promise<void> => {
    times.set(name, [...(times.get(name) ?? []), await millisecondsOf(work)]);
  };
  for (const [n, conversation] of played.entries()) {
    const events = eventsOf(conversation);
    const firsts = events.filter(
      (event, at) => events.findIndex((one) => one.hook_event_name === event.hook_event_name) === at,
    );
    // Each is timed at its slowest, when it has to start the import itself.
    for (const event of [{ hook_event_name: "SessionStart" }, ...firsts, { hook_event_name: "Stop" }]) {
      const input = JSON.stringify({ ...event, session_id: `command-${n}`, cwd: env.HOME });
      await time("node -e 0", () => run(env, ["-e", "0"]));
      await time(`process: ${event.hook_event_name}`, () => run(env, [CLI, "hook"], input));
      await importEnded(env);
    }
    const server = await startMcp(env);
    // The user types meanwhile.
    await server.settled();
    for (const event of events)
      await time(`server: ${event.hook_event_name}`, () =>
        server.call("hook", { ...event, session_id: `served-${n}`, cwd: env.HOME }),
      );
    await server.close();
    await importEnded(env);
  }
  const node = percentile(times.get("node -e 0")!, 0.5);
  for (const [name, all] of [...times].sort()) {
    const [p50, p95] = [percentile(all, 0.5), percentile(all, 0.95)];
    report({ name, calls: all.length, p50_ms: rounded(p50, 1), p50: rounded(p50 / node), p95: rounded(p95 / node) });
  }
}

async function measureIdle(env: NodeJS.ProcessEnv, played: Conversation[]): Promise<void> {
  const servers = await Promise.all(played.slice(0, 5).map(() => startMcp(env)));
  for (const [n, server] of servers.entries())
    for (const event of eventsOf(played[n]!))
      await server.call("hook", { ...event, session_id: `idle-${n}`, cwd: env.HOME });
  const total = (figure: (server: (typeof servers)[number]) => number): number =>
    servers.reduce((sum, one) => sum + figure(one), 0);
  await pause(IDLE_SECONDS * 1000);
  const before = total((server) => server.cpuSeconds());
  await pause(IDLE_SECONDS * 1000);
  const percent = (100 * (total((server) => server.cpuSeconds()) - before)) / IDLE_SECONDS;
  report({
    name: "idle servers",
    count: servers.length,
    mb: total((server) => server.residentMegabytes()),
    percent_of_a_core: rounded(percent),
  });
  await Promise.all(servers.map((server) => server.close()));
  await importEnded(env);
}

const [suite = "", only] = process.argv.slice(2);
if (!existsSync(suite)) throw new Error("Name a suite of conversations with tool calls.");
for (const { id, conversations = [] } of readSuite(suite).haystacks as Haystack[]) {
  if (only && id !== only) continue;
  const ordered = conversations.toSorted((a, b) => a.time.localeCompare(b.time));
  const env = userWith(ordered.slice(0, -PLAYED));
  report({ store: id, conversations: ordered.length - PLAYED });
  await measureHooks(env, ordered.slice(-PLAYED));
  await measureIdle(env, ordered.slice(-PLAYED));
}
