import { openStore } from "../src/interfaces/app/open.ts";
// A vault of 10,000 notes: what following it adds to a search, a one-note edit, lint, and wake-up on 20,000 memories.

import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CATEGORIES } from "../src/base/text/classify.ts";
import { upkeepContext } from "../src/knowledge/vault/vaults.ts";
import type { Draft } from "../src/memory/memories/memory.ts";
import { writeMemories } from "../src/memory/memories/write.ts";
import { closeRuntime } from "../src/store/runtime/context.ts";
import { loadConfig } from "../src/store/settings/load.ts";
import { CLI, latencyOf, millisecondsOf, percentile, report, rounded, scratchFolder, seeded } from "./measure.ts";

const NOTES = Number(process.argv[2] ?? 10_000);
const MEMORIES = 20_000;
const FOLDERS = 200;

const built = new URL("../dist/api/index.mjs", import.meta.url).href;
const { openMemory }: typeof import("../src/index.ts") = await import(built);
const random = seeded(1);
const pick = (count: number): number => Math.floor(random() * count);
const range = (count: number): number[] => Array.from({ length: count }, (_, at) => at);
const chinese = (length: number): string => String.fromCodePoint(...range(length).map(() => 0x4e00 + pick(3_000)));
const english = (length: number): string =>
  range(length)
    .map(() => `w${pick(20_000)}`)
    .join(" ");

const notes = scratchFolder();
const fileOf = (at: number): string => join(notes, `folder${at % FOLDERS}`, `note ${at}.md`);
for (const at of range(NOTES)) {
  mkdirSync(dirname(fileOf(at)), { recursive: true });
  const head = `---\ntags: [t${pick(50)}]\naliases: [alias ${at}]\n---\n`;
  writeFileSync(
    fileOf(at),
    `${head}# Note\n\n${chinese(200)}\n\n${english(60)} [[note ${pick(NOTES)}]] [[alias ${pick(NOTES)}]]\n`,
  );
}

const [followed, mined] = [{ HOME: scratchFolder() }, { HOME: scratchFolder() }];
const memory = await openMemory({ upkeep: false, environment: followed, directory: followed.HOME });
const plain = await openMemory({ upkeep: false, environment: mined, directory: mined.HOME });
const attach = await millisecondsOf(() => memory.attachVault({ path: notes, name: "Notes" }));
const mine = await millisecondsOf(() => plain.ingest({ paths: [notes] }));
report({ step: "attach", notes: NOTES, ms: rounded(attach), against_mining: rounded(attach / mine) });

/** Two kinds of work in turn, so that a busy machine slows both alike. */
async function medians(rounds: number, ...works: ((round: number) => unknown)[]): Promise<number[]> {
  const times = works.map((): number[] => []);
  for (const round of range(rounds))
    for (const [at, work] of works.entries()) times[at]!.push(await millisecondsOf(() => work(round)));
  return times.map((list) => rounded(percentile(list, 0.5)));
}

const queries = range(500).map(() => english(3));
const [warm, warmMined] = await medians(
  queries.length,
  ...[memory, plain].map((one) => (at: number) => one.search({ query: queries[at]! })),
);
report({ step: "warm search", ms: warm, against_mined_notes: rounded(warm! / warmMined!) });

const command = (env: typeof mined) => (at: number) =>
  execFileSync(process.execPath, [CLI, "search", queries[at]!], { env, cwd: env.HOME });
const [cold, coldMined] = await medians(11, command(followed), command(mined));
report({ step: "cold search", ms: cold, against_mined_notes: rounded(cold! / coldMined!) });

const edit = await latencyOf(range(21), async (at) => {
  appendFileSync(fileOf(at), `\nedited${at}zq\n`);
  const { results } = await memory.search({ query: `edited${at}zq` });
  if (results[0]?.source !== fileOf(at)) throw new Error(`The edit of note ${at} was not followed.`);
});
appendFileSync(fileOf(0), "once more\n");
const read = (await memory.syncVault({ vault: "Notes" })).vaults[0]!.read;
report({
  step: "one edit, then its search",
  ...edit,
  files_read: read,
  against_attach: rounded(edit.p50_ms / attach, 4),
});

const lint = await millisecondsOf(() => memory.lintPages());
report({ step: "lint", ms: rounded(lint), against_attach: rounded(lint / attach) });

const runtime = await openStore(await loadConfig(followed));
for (const _batch of range(MEMORIES / 2_000)) {
  const drafts = range(2_000).map((): Draft => {
    const filing = { project: `p${pick(10)}`, category: CATEGORIES[pick(CATEGORIES.length)], importance: random() };
    return { kind: "note", text: chinese(60), pinned: pick(500) === 0, ...filing };
  });
  await writeMemories(upkeepContext(runtime), drafts);
}
await closeRuntime(runtime);
for (const project of ["p1", "a new project"]) {
  const [wakeUp, search] = await medians(
    101,
    () => memory.wakeUp({ project }),
    (at) => memory.search({ query: queries[at]! }),
  );
  report({
    step: "wake-up",
    project,
    memories: MEMORIES + NOTES,
    ms: wakeUp,
    against_search: rounded(wakeUp! / search!),
  });
}
await Promise.all([memory.close(), plain.close()]);
