// Import, latency, memory and start-up on a suite of documents, beside FTS5: SUITE [--every 10]
import { statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { fts5Engine } from "./fts5.ts";
import { CLI, latencyOf, percentile, report, rounded, scratchFolder } from "./measure.ts";
import { mine, runNode, startMcp } from "./product.ts";
import { readSuite, writeHaystack } from "./suites.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { every: { type: "string", default: "10" } },
});
if (!positionals[0]) throw new Error("Name a suite of documents.");
const { documents = [], queries } = readSuite(positionals[0]).haystacks[0]!;
const questions = queries.filter((_, at) => at % Number(values.every) === 0).map(({ text }) => text);
const root = scratchFolder();
const env = { HOME: root, HAIMA_HOME: join(root, "home") };
const textBytes = writeHaystack({ documents }, join(root, "files"));

const first = mine(join(root, "files"), [], env);
const again = mine(join(root, "files"), [], env);
const started = performance.now();
const yardstick = fts5Engine(join(root, "fts5.db"), documents);
report({
  import_s: rounded(first.seconds),
  fts5_import_s: rounded((performance.now() - started) / 1000),
  peak_mb: first.peak_mb,
  file_to_text: rounded(statSync(join(env.HAIMA_HOME, "haima.db")).size / textBytes),
  unchanged_rerun_share: rounded(again.seconds / first.seconds, 3),
});

const server = await startMcp(env);
const idle = server.residentMegabytes();
const ours = await latencyOf(questions, (query) => server.search({ query }));
report({ mcp_idle_mb: idle, mcp_after_searches_mb: server.residentMegabytes() });
await server.close();
const theirs = await latencyOf(questions, yardstick);
report({
  ...ours,
  fts5: theirs,
  p50_ratio: rounded(theirs.p50_ms / ours.p50_ms, 0),
  p95_ratio: rounded(theirs.p95_ms / ours.p95_ms, 0),
});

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
