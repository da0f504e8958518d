// How long a host waits for each hook, against `node -e 0`: SUITE [STORE]
import { existsSync } from "node:fs";
import { HOUR } from "../src/base/durations.ts";
import { ClaudeUser, eventsOf } from "./claude-user.ts";
import { millisecondsOf, percentile, report, rounded, scratchFolder } from "./measure.ts";
import { startMcp } from "./product.ts";
import { type Conversation, readSuite } from "./suites.ts";

const PLAYED = 8;
const PROJECT = "project";

async function measureHooks(user: ClaudeUser, played: Conversation[]): Promise<void> {
  const cwd = user.project(PROJECT);
  const times = new Map<string, number[]>();
  const time = async (name: string, work: () => unknown): Promise<void> => {
    times.set(name, [...(times.get(name) ?? []), await millisecondsOf(work)]);
  };
  for (const [n, conversation] of played.entries()) {
    const events = eventsOf(conversation);
    const sessionOf = (id: string): object => ({ session_id: id, transcript_path: user.logPath(PROJECT, id), cwd });
    const firsts = events.filter(
      (event, at) => events.findIndex((one) => one.hook_event_name === event.hook_event_name) === at,
    );
    // Each is timed at its slowest, when it has to start the import itself.
    for (const event of [{ hook_event_name: "SessionStart" }, ...firsts, { hook_event_name: "Stop" }]) {
      await time("node -e 0", () => user.node(["-e", "0"]));
      await time(`process: ${event.hook_event_name}`, () => user.hook({ ...event, ...sessionOf(`command-${n}`) }));
      await user.importEnded();
    }
    const server = await startMcp(user.env, cwd);
    // The user types meanwhile.
    await server.settled();
    for (const event of events)
      await time(`server: ${event.hook_event_name}`, () =>
        server.call("hook", { ...event, ...sessionOf(`served-${n}`) }),
      );
    await server.close();
    await user.importEnded();
  }
  const node = percentile(times.get("node -e 0")!, 0.5);
  for (const [name, all] of [...times].sort()) {
    const [p50, p95] = [percentile(all, 0.5), percentile(all, 0.95)];
    report({ name, calls: all.length, p50_ms: rounded(p50, 1), p50: rounded(p50 / node), p95: rounded(p95 / node) });
  }
}

const [suite = "", only] = process.argv.slice(2);
if (!existsSync(suite)) throw new Error("Name a suite of conversations with tool calls.");
for (const { id, conversations = [] } of readSuite(suite).haystacks) {
  if (only && id !== only) continue;
  const stored = conversations.toSorted((a, b) => a.time.localeCompare(b.time));
  const played = stored.splice(-PLAYED);
  const user = new ClaudeUser(scratchFolder());
  for (const [n, conversation] of stored.entries())
    user.log(PROJECT, conversation, Date.now() - (stored.length - n) * HOUR);
  user.setUp();
  report({ store: id, conversations: stored.length });
  await measureHooks(user, played);
}
