// HNSW against sqlite-vec's exact scan, and hybrid search against its parts, on the embedded store in HAIMA_HOME: SUITE…
import { DatabaseSync } from "@photostructure/sqlite";
import { load } from "sqlite-vec";
import { invoke } from "../src/interfaces/app/invoke.ts";
import { openStore } from "../src/interfaces/app/open.ts";
import { vectorReaderOf } from "../src/memory/vectors/reader.ts";
import { findSpace, vectorsBetween } from "../src/memory/vectors/sql.ts";
import { providersOf } from "../src/outside/providers/service.ts";
import { closeRuntime } from "../src/store/runtime/context.ts";
import { loadConfig } from "../src/store/settings/load.ts";
import { percentile, report, rounded } from "./measure.ts";
import { readSuite, suitePaths } from "./suites.ts";

const QUERIES_A_SUITE = 100;
const COUNT = 10;

const queries = suitePaths(process.argv.slice(2)).flatMap((path) => {
  const all = readSuite(path).haystacks.flatMap((haystack) => haystack.queries.map(({ text }) => text));
  return all.filter((_, at) => at % Math.ceil(all.length / QUERIES_A_SUITE) === 0);
});
const runtime = await openStore(await loadConfig(process.env));
const { embedder } = providersOf(runtime);
const space = await findSpace(runtime.db);
if (!embedder || !space || queries.length === 0)
  throw new Error("Name a suite for its questions, and set HAIMA_HOME to a store with vectors.");

const baseline = new DatabaseSync(":memory:", { allowExtension: true });
load(baseline);
baseline.exec(`create virtual table scan using vec0(vector float[${space.dimensions}])`);
const insert = baseline.prepare("insert into scan (rowid, vector) values (?, ?)");
let vectors = 0;
for await (const page of vectorsBetween(runtime.db, 0, space.last, 2_000)) {
  for (const { passage, vector } of page) insert.run(BigInt(passage), vector);
  vectors += page.length;
}
const scan = baseline.prepare(`select rowid from scan where vector match ? and k = ${COUNT}`);
const index = await vectorReaderOf(runtime).current(space);
const caller = { agent: "user", access: "owner", connection: "bench", place: {} } as const;

/** Every query through one kind of work, twice: the median of the second, warm round. */
async function timed<Input, Result>(
  inputs: Input[],
  work: (input: Input) => Result | Promise<Result>,
): Promise<{ ms: number; results: Result[] }> {
  const spent: number[] = [];
  const results: Result[] = [];
  for (const input of [...inputs, ...inputs]) {
    const start = performance.now();
    results.push(await work(input));
    spent.push(performance.now() - start);
  }
  return { ms: percentile(spent.slice(inputs.length), 0.5), results: results.slice(inputs.length) };
}

const embedding = await timed(queries, (query) => embedder.query(query));
const exact = await timed(embedding.results, (vector) => scan.all(vector));
const indexed = await timed(embedding.results, (vector) => index.nearest(vector, COUNT));
const keyword = await timed(queries, (query) => invoke(runtime, caller, "search", { query, mode: "keyword" }));
const hybrid = await timed(queries, (query) => invoke(runtime, caller, "search", { query, mode: "hybrid" }));
const found = indexed.results.flatMap((nearest, at) =>
  nearest.filter(({ passage }) => exact.results[at]!.includes(passage)),
);
report({
  vectors,
  index: index.kind,
  scan_ms: rounded(exact.ms),
  index_ms: rounded(indexed.ms),
  times_faster: rounded(exact.ms / indexed.ms),
  "recall@10": rounded((100 * found.length) / (COUNT * queries.length)),
  embed_ms: rounded(embedding.ms),
  keyword_ms: rounded(keyword.ms),
  hybrid_ms: rounded(hybrid.ms),
  hybrid_over_parts: rounded(hybrid.ms / (embedding.ms + keyword.ms)),
});
await closeRuntime(runtime);
