// One end user's recall among many and alone, and what an erasure costs the others: [--users 10000] [--postgres URL]
import { randomBytes } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { parseArgs } from "node:util";
import pg from "pg";
import type * as Library from "../src/index.ts";
import { millisecondsOf, percentile, report, rounded, scratchFolder, seeded } from "./measure.ts";

const MESSAGES = 100;
const ROUNDS = 200;
const ERASURES = 10;
const { values: options } = parseArgs({
  options: { users: { type: "string", default: "10000" }, postgres: { type: "string" } },
});
const users = Number(options.users);
const { openMemory }: typeof Library = await import(resolve("dist/api/index.mjs"));
const prefix = `bench_${randomBytes(6).toString("hex")}`;

async function administer(statement: string): Promise<{ nspname: string }[]> {
  const client = new pg.Client({ connectionString: options.postgres });
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

async function emptyStore(name: string): Promise<{ home: string; open(): Promise<Library.Haima> }> {
  const root = scratchFolder();
  if (options.postgres) await administer(`create schema ${prefix}_${name}`);
  const url = options.postgres && `${options.postgres}?options=-csearch_path=${prefix}_${name}`;
  const [home, environment] = [join(root, "home"), { HOME: root, HAIMA_DATABASE_URL: url }];
  return { home, open: () => openMemory({ home, directory: root, environment, upkeep: false }) };
}

/** Every user draws on one vocabulary, with common words and rare ones. */
function messagesOf(user: number): { role: string; content: string }[] {
  const random = seeded(user);
  const word = (): string => `w${Math.floor(20_000 ** random()).toString(36)}`;
  const sentence = (): string => `${Array.from({ length: 12 }, word).join(" ")}.`;
  return Array.from({ length: MESSAGES }, (_, at) => ({ role: at % 2 ? "assistant" : "user", content: sentence() }));
}

const fill = (memory: Library.Haima, user: number): Promise<unknown> =>
  memory.addMessages({ chat: "chat", messages: messagesOf(user) });
const promptOf = (user: number, round: number): string => messagesOf(user)[(round * 2) % MESSAGES]!.content;

const [crowded, single] = [await emptyStore("crowded"), await emptyStore("single")];
const [many, alone] = [await crowded.open(), await single.open()];
await fill(alone, 0);
const fillMs = await millisecondsOf(async () => {
  for (let user = 0; user < users; user++) {
    await fill(many.forUser(`user-${user}`), user);
    if (user % 1_000 === 999) console.error(`${user + 1} users`);
  }
});
const files = readdirSync(crowded.home, { recursive: true, encoding: "utf8" });
const bytes = files.reduce(
  (sum, name) => sum + (statSync(join(crowded.home, name), { throwIfNoEntry: false })?.size ?? 0),
  0,
);
report({
  users,
  messages: users * MESSAGES,
  ms_a_user: rounded(fillMs / users, 1),
  kb_a_user: Math.round(bytes / users / 1_000),
});

// In turns, so that both meet the same load on the machine.
const times = { among: [] as number[], alone: [] as number[], first: [] as number[], first_alone: [] as number[] };
let answered = 0;
async function timeRecall(into: number[], memory: Library.Haima, prompt: string): Promise<void> {
  into.push(
    await millisecondsOf(
      async () => (answered += Number((await memory.recall({ prompt, about_user: true })).text !== "")),
    ),
  );
}
for (let round = 0; round < ROUNDS; round++) {
  await timeRecall(times.among, many.forUser("user-0"), promptOf(0, round));
  await timeRecall(times.alone, alone, promptOf(0, round));
}
// A user whose store is not open, beside a store of one user that is not open either.
for (let user = 1; user <= Math.min(users - 1, ROUNDS / 4); user++) {
  await timeRecall(times.first, many.forUser(`user-${user}`), promptOf(user, 0));
  const reopened = await single.open();
  await timeRecall(times.first_alone, reopened, promptOf(0, user));
  await reopened.close();
}
const median = (name: keyof typeof times): number => rounded(percentile(times[name], 0.5));
const calls = Object.values(times).flat().length;
report({
  recall_ms: median("among"),
  alone_ms: median("alone"),
  ratio: rounded(median("among") / median("alone")),
  answered: `${answered} of ${calls}`,
});
report({
  first_recall_ms: median("first"),
  alone_ms: median("first_alone"),
  ratio: rounded(median("first") / median("first_alone")),
});

const [erasures, waits] = [[] as number[], [] as number[]];
for (let user = users - 1; user >= Math.max(1, users - ERASURES); user--) {
  let isDone = false;
  const erasing = millisecondsOf(() => many.eraseUser({ user: `user-${user}` })).finally(() => (isDone = true));
  const other = many.forUser("user-0");
  do {
    waits.push(await millisecondsOf(() => nextTurn().then(() => other.recall({ prompt: promptOf(0, waits.length) }))));
    waits.push(await millisecondsOf(() => other.remember({ text: `note ${waits.length}` })));
  } while (!isDone);
  erasures.push(await erasing);
}
report({
  erase_ms: rounded(percentile(erasures, 0.5)),
  longest_call_of_another_ms: rounded(Math.max(...waits)),
  rss_mb: Math.round(process.memoryUsage().rss / 2 ** 20),
});

await Promise.all([many.close(), alone.close()]);
if (options.postgres)
  for (const { nspname } of await administer(`select nspname from pg_namespace where nspname like '${prefix}%'`))
    await administer(`drop schema ${nspname} cascade`);
