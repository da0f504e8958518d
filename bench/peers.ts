// Warm search in process, beside Tantivy and FTS5: SUITE --python PYTHON_WITH_TANTIVY [--every 2]
import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { termsOf } from "../src/base/text/analyser.ts";
import { cutPlain } from "../src/base/text/passages.ts";
import type * as Library from "../src/index.ts";
import { fts5Engine } from "./fts5.ts";
import { latencyOf, mediansOf, percentile, report, scratchFolder } from "./measure.ts";
import { mine } from "./product.ts";
import { readSuite, writeHaystack } from "./suites.ts";

/** Node is still compiling through these first rounds of the questions. */
const WARMING = 3;
const ROUNDS = 7;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { python: { type: "string", default: "python3" }, every: { type: "string", default: "2" } },
});
if (!positionals[0]) throw new Error("Name a suite of documents, and `pip install tantivy` first.");
const { documents = [], queries } = readSuite(positionals[0]).haystacks[0]!;
const questions = queries.filter((_, at) => at % Number(values.every) === 0).map(({ text }) => text);
const root = scratchFolder();
const environment = { HOME: root, HAIMA_HOME: join(root, "home") };
writeHaystack({ documents }, join(root, "files"));
mine(join(root, "files"), [], environment);

const passages = documents.flatMap(({ title = "", text }) =>
  cutPlain(text).map(({ start, end }) => [
    text.slice(start, end),
    termsOf(`${title}\n${text.slice(start, end)}`).join(" "),
  ]),
);
const asked = questions.map((question) => [...new Set(termsOf(question))].map(String));
writeFileSync(join(root, "job.json"), JSON.stringify({ passages, queries: asked }));
mkdirSync(join(root, "tantivy"));
const script = fileURLToPath(new URL("tantivy-peer.py", import.meta.url));
const peer = spawn(values.python, [script, join(root, "job.json"), join(root, "tantivy")], {
  stdio: ["pipe", "pipe", "inherit"],
});
const lines = createInterface({ input: peer.stdout })[Symbol.asyncIterator]();
await lines.next();

const { openMemory }: typeof Library = await import(new URL("../dist/api/index.mjs", import.meta.url).href);
const haima = await openMemory({ upkeep: false, environment, directory: root });
const rounds: Record<string, number>[] = [];
while (rounds.length < WARMING + ROUNDS) {
  const ours = await latencyOf(questions, (query) => haima.search({ query }));
  peer.stdin.write("go\n");
  const times: number[] = JSON.parse((await lines.next()).value);
  const [p50, p95] = [percentile(times, 0.5), percentile(times, 0.95)];
  rounds.push({
    ...ours,
    tantivy_p50_ms: p50,
    tantivy_p95_ms: p95,
    p50_ratio: ours.p50_ms / p50,
    p95_ratio: ours.p95_ms / p95,
  });
}
for (const [at, figures] of rounds.slice(0, WARMING).entries()) report({ round: at + 1, ...mediansOf([figures]) });
report({ round: "warm", ...mediansOf(rounds.slice(WARMING)) });
peer.stdin.end();
await haima.close();
const some = questions.filter((_, at) => at % 10 === 0);
report({ fts5: await latencyOf(some, fts5Engine(join(root, "fts5.db"), documents)) });
