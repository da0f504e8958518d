// A year of heavy use against one of the suite's stores: wake-up, recall, a capture and five idle servers: SUITE FOLDER
import { hash } from "node:crypto";
import { cpSync, existsSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { ClaudeUser, eventsOf } from "./claude-user.ts";
import { millisecondsOf, percentile, report, rounded } from "./measure.ts";
import { type McpProcess, startMcp } from "./product.ts";
import { type Conversation, readSuite } from "./suites.ts";

const CONVERSATIONS = 5_000;
const BETWEEN_MS = (365 * 86_400_000) / CONVERSATIONS;
const PLAYED = 10;
const SERVERS = 5;
const IDLE_SECONDS = 30;

type Held = Conversation & { project: string };

/** A quarter of the longer words get an ending of this round's own, so that the vocabulary keeps growing. */
function varied(conversation: Held, round: number): Held {
  if (round === 0) return conversation;
  const ending = round.toString(26).replace(/./g, (digit) => String.fromCharCode(97 + Number.parseInt(digit, 26)));
  const vary = (_: string, value: unknown): unknown =>
    typeof value === "string"
      ? value.replace(/[a-z]{6,}/g, (word) => (hash("sha1", word + round) < "4" ? `${word}q${ending}` : word))
      : value;
  const messages = conversation.messages.map(({ text, input, ...rest }) => ({
    ...rest,
    ...JSON.parse(JSON.stringify({ text, input }), vary),
  }));
  return { ...conversation, id: `${conversation.id}-${round}`, messages };
}

/** The store is built once, which takes many minutes, and each run works on a copy of it. */
function userWith(home: string, count: number, conversationAt: (age: number) => Held): ClaudeUser {
  const user = new ClaudeUser(home);
  const [store, kept] = [join(home, ".haima"), join(home, "kept")];
  if (!existsSync(kept)) {
    for (let age = existsSync(store) ? -1 : count - 1; age >= 0; age--) {
      const conversation = conversationAt(age);
      user.log(conversation.project, conversation, Date.now() - (age + 1) * BETWEEN_MS);
    }
    user.setUp();
    renameSync(store, kept);
  }
  rmSync(store, { recursive: true, force: true });
  cpSync(kept, store, { recursive: true, preserveTimestamps: true });
  // A newer build may have work to do on what an older one stored.
  user.setUp();
  return user;
}

async function play(user: ClaudeUser, conversation: Held, times: Map<string, number[]>): Promise<void> {
  const time = async (name: string, work: () => unknown): Promise<void> => {
    times.set(name, [...(times.get(name) ?? []), await millisecondsOf(work)]);
  };
  const session = { session_id: conversation.id, cwd: user.project(conversation.project) };
  await time("wake-up", () => user.hook({ hook_event_name: "SessionStart", ...session }));
  await user.importEnded();
  const server = await startMcp(user.env, session.cwd);
  await server.settled();
  for (const event of eventsOf(conversation)) {
    const name = { UserPromptSubmit: "recall at a prompt", PostToolUseFailure: "recall at a failure" }[
      event.hook_event_name
    ];
    if (name) await time(name, () => server.call("hook", { ...event, ...session }));
  }
  await server.close();
  await user.importEnded();
  const path = user.log(conversation.project, conversation, Date.now() - 600_000);
  await time("capture", () => {
    if (JSON.parse(user.haima("capture", "now", "--json")).added === 0) throw new Error("Nothing was captured.");
  });
  rmSync(path);
}

async function measureIdle(user: ClaudeUser, played: Held[]): Promise<void> {
  const servers: McpProcess[] = [];
  for (const conversation of played) {
    const session = { session_id: `idle-${conversation.id}`, cwd: user.project(conversation.project) };
    servers.push(await startMcp(user.env, session.cwd));
    for (const event of [...eventsOf(conversation), { hook_event_name: "Stop" }])
      await servers.at(-1)!.call("hook", { ...event, ...session });
    await servers.at(-1)!.search({ query: conversation.messages[0]!.text.slice(0, 100) });
  }
  const total = (figure: (server: McpProcess) => number): number => servers.reduce((sum, one) => sum + figure(one), 0);
  await pause(IDLE_SECONDS * 1000);
  const before = total((server) => server.cpuSeconds());
  await pause(IDLE_SECONDS * 1000);
  report({
    name: `${servers.length} idle servers`,
    resident_mb: total((server) => server.residentMegabytes()),
    proportional_mb: total((server) => server.proportionalMegabytes()),
    percent_of_a_core: rounded((100 * (total((server) => server.cpuSeconds()) - before)) / IDLE_SECONDS),
  });
  await Promise.all(servers.map((server) => server.close()));
  await user.importEnded();
}

const [suite = "", folder] = process.argv.slice(2);
if (!existsSync(suite) || !folder) throw new Error("Name a suite with tool calls, and a folder to keep the stores in.");
// Latest first. Each of the suite's stores is a project, and the largest is the one that is worked in.
const projects = readSuite(suite)
  .haystacks.map(({ id = "", conversations = [] }) =>
    conversations.map((one) => ({ ...one, project: id })).sort((a, b) => b.time.localeCompare(a.time)),
  )
  .sort((a, b) => b.length - a.length);
const played = projects[0]!.splice(0, PLAYED).reverse();
const all = projects.flat();
const users = [
  userWith(resolve(folder, "one"), projects[0]!.length, (age) => all[age]!),
  userWith(resolve(folder, "year"), CONVERSATIONS, (age) =>
    varied(all[age % all.length]!, Math.floor(age / all.length)),
  ),
];
const [one, year] = [new Map<string, number[]>(), new Map<string, number[]>()];
for (const conversation of played)
  for (const [at, times] of [one, year].entries()) await play(users[at]!, conversation, times);
for (const [name, times] of year) {
  const [small, large] = [percentile(one.get(name)!, 0.5), percentile(times, 0.5)];
  const p95_ratio = rounded(percentile(times, 0.95) / percentile(one.get(name)!, 0.95));
  const ratio = rounded(large / small);
  report({ name, calls: times.length, one_ms: rounded(small, 1), year_ms: rounded(large, 1), ratio, p95_ratio });
}
await measureIdle(users[1]!, played.slice(0, SERVERS));
