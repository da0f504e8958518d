// Import, latency, memory and start-up on a suite of documents, beside FTS5: SUITE [--every 3] [--only-import]
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { fts5Engine } from "./fts5.ts";
import { CLI, mediansOf, percentile, report, rounded, scratchFolder, timesOf } from "./measure.ts";
import { mine, runNode, startMcp } from "./product.ts";
import { readSuite, writeHaystack } from "./suites.ts";

const IMPORTS = 3;
const ROUNDS = 5;
const SEARCHES = 300;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { every: { type: "string", default: "3" }, "only-import": { type: "boolean" } },
});
if (!positionals[0]) throw new Error("Name a suite of documents.");
const { documents = [], queries } = readSuite(positionals[0]).haystacks[0]!;
const questions = queries.filter((_, at) => at % Number(values.every) === 0).map(({ text }) => text);
const root = scratchFolder();
const env = { HOME: root, HAIMA_HOME: join(root, "home") };
const textBytes = writeHaystack({ documents }, join(root, "files"));

// The machine's speed drifts, so haima and the yardstick take turns, here and below.
const imports: Record<string, number>[] = [];
let yardstick: (query: string) => unknown = () => undefined;
for (let round = 0; round < IMPORTS; round++) {
  rmSync(env.HAIMA_HOME, { recursive: true, force: true });
  const first = mine(join(root, "files"), [], env);
  const again = mine(join(root, "files"), [], env);
  const started = performance.now();
  yardstick = fts5Engine(join(root, `fts5-${round}.db`), documents);
  const theirs = (performance.now() - started) / 1000;
  imports.push({
    import_s: first.seconds,
    fts5_import_s: theirs,
    ratio: theirs / first.seconds,
    peak_mb: first.peak_mb,
    file_to_text: statSync(join(env.HAIMA_HOME, "haima.db")).size / textBytes,
    unchanged_rerun_share: again.seconds / first.seconds,
  });
}
report(mediansOf(imports));
if (values["only-import"]) process.exit();

// The yardstick is slow, and so gets a third of the questions each time.
const rounds: Record<string, number>[] = [];
for (let round = 0; round < ROUNDS; round++) {
  const server = await startMcp(env);
  const idle = server.residentMegabytes();
  const ours = await timesOf(questions.slice(0, SEARCHES), (query) => server.search({ query }));
  const after = server.residentMegabytes();
  await server.close();
  const theirs = await timesOf(
    questions.slice(0, SEARCHES).filter((_, at) => at % 3 === round % 3),
    yardstick,
  );
  const figures: Record<string, number> = { mcp_idle_mb: idle, mcp_after_searches_mb: after };
  for (const [name, share] of Object.entries({ p50: 0.5, p95: 0.95 })) {
    figures[`${name}_ms`] = percentile(ours, share);
    figures[`fts5_${name}_ms`] = percentile(theirs, share);
    figures[`${name}_ratio`] = percentile(theirs, share) / percentile(ours, share);
    figures[`${name}_ratio_of_first_100`] = percentile(theirs, share) / percentile(ours.slice(0, 100), share);
  }
  rounds.push(figures);
}
report(mediansOf(rounds));

const pairs = questions
  .slice(0, 21)
  .map((query) => [runNode([CLI, "search", "--", query], env), runNode(["-e", "0"], env)]);
const [cold, bare] = [0, 1].map(
  (side) =>
    1000 *
    percentile(
      pairs.map((pair) => pair[side]!.seconds),
      0.5,
    ),
) as [number, number];
report({ cold_search_ms: Math.round(cold), node_ms: Math.round(bare), ratio: rounded(cold / bare, 1) });
