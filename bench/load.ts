// Fifty clients on loopback, mixing searches and writes while a server is killed and the database restarted.
//   npm run bench -- load [--postgres FOLDER_OF_BINARIES] [--calls 100] [--import 20000]
// It starts its own servers and its own PostgreSQL, with fsync on.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { Haima, HaimaError } from "../src/index.ts";
import { Cluster } from "./cluster.ts";
import { percentile, report, rounded, seeded } from "./measure.ts";

const CLIENTS = 50;
const WRITE_SHARE = 0.2;
const SEEDED_NOTES = 5_000;
const PATIENCE_MS = 60_000;
const OUTAGE_MS = 1_000;
const PASSING = ["SERVER_UNREACHABLE", "STORE_UNAVAILABLE", "STORE_BUSY"];

const { values: options } = parseArgs({
  options: {
    postgres: { type: "string" },
    calls: { type: "string", default: "100" },
    import: { type: "string", default: "20000" },
  },
});

const random = seeded(1);

/** Two-character words, a few common and most rare. */
function prose(words: number): string {
  const word = (rank: number): string => String.fromCharCode(0x4e00 + (rank % 2_999), 0x5e00 + (rank % 1_009));
  return Array.from({ length: words }, () => word(Math.floor(30_000 ** random()))).join("，");
}

function writeExport(path: string, prefix: string, count: number, words: number): string {
  const time = "2026-01-01T00:00:00Z";
  const note = (n: number): object => ({
    type: "memory",
    id: prefix + n,
    kind: "note",
    agent: "a",
    time,
    text: prose(words),
  });
  writeFileSync(path, Array.from({ length: count }, (_, n) => `${JSON.stringify(note(n))}\n`).join(""));
  return path;
}

function percentiles(times: number[]): { p50: number; p95: number; max: number } {
  const at = (share: number): number => rounded(percentile(times, share), 1);
  return { p50: at(0.5), p95: at(0.95), max: at(0.999_999) };
}

interface Round {
  searches: number[];
  writes: number[];
  retries: number;
  /** The text of each acknowledged write, by the id that it was given. */
  acknowledged: Map<string, string>;
}

/** Each client has a handle for each server, and takes a call that failed to the next. */
async function runClient(handles: Haima[], name: string, round: Round): Promise<void> {
  for (let turn = 0; turn < Number(options.calls); turn++) {
    const requestId = `${name}x${turn}`;
    const text = random() < WRITE_SHARE ? `${requestId} ${prose(30)}` : undefined;
    const started = performance.now();
    for (let attempt = turn; ; attempt++) {
      const memory = handles[attempt % handles.length]!;
      try {
        if (text) round.acknowledged.set((await memory.remember({ text }, { requestId })).id, text);
        else await memory.search({ query: prose(4) });
        break;
      } catch (error) {
        if (!PASSING.includes((error as HaimaError).code) || performance.now() - started > PATIENCE_MS) throw error;
        round.retries++;
        await sleep(attempt === turn ? 0 : 200);
      }
    }
    (text ? round.writes : round.searches).push(performance.now() - started);
  }
}

async function audit(cluster: Cluster, memory: Haima, name: string, { acknowledged }: Round): Promise<object> {
  const { path } = await memory.export({ path: join(cluster.root, `${name}.jsonl`) });
  const records = readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const stored = records.filter((record) => record.text?.startsWith(name));
  const texts = new Map(stored.map(({ id, text }) => [id, text]));
  let unsearchable = 0;
  for (const [id, text] of acknowledged) {
    const { results } = await memory.search({ query: text.split(" ")[0]! });
    if (!results.some((result) => result.id === id)) unsearchable++;
  }
  const lost = [...acknowledged].filter(([id, text]) => texts.get(id) !== text).length;
  const doubled = stored.length - new Set(texts.values()).size;
  if (lost + doubled + unsearchable > 0) process.exitCode = 1;
  return { acknowledged: acknowledged.size, lost, doubled, unsearchable };
}

async function measure(cluster: Cluster, clients: Haima[][], name: "steady" | "faults"): Promise<object> {
  const round: Round = { searches: [], writes: [], retries: 0, acknowledged: new Map() };
  const total = CLIENTS * Number(options.calls);
  const started = performance.now();
  let isOver = false;
  const work = Promise.all(clients.map((handles, n) => runClient(handles, `${name}${n}`, round))).finally(() => {
    isOver = true;
  });
  const reach = async (share: number): Promise<void> => {
    while (!isOver && round.searches.length + round.writes.length < total * share) await sleep(20);
  };
  const disturb = async (): Promise<void> => {
    await reach(0.25);
    await cluster.killAndRestartServer(OUTAGE_MS);
    await reach(0.6);
    await cluster.crashAndRestartDatabase(OUTAGE_MS);
  };
  await Promise.all([work, name === "faults" && disturb()]);
  const calls_per_s = Math.round(total / ((performance.now() - started) / 1_000));
  const times = { search_ms: percentiles(round.searches), write_ms: percentiles(round.writes) };
  return {
    round: name,
    calls: total,
    calls_per_s,
    ...times,
    retries: round.retries,
    ...(await audit(cluster, clients[0]![0]!, name, round)),
  };
}

/** One client searches the same server that another process imports through. */
async function measureImport(cluster: Cluster, memory: Haima): Promise<object> {
  const searchWhile = async (goesOn: (count: number) => boolean): Promise<number[]> => {
    const times: number[] = [];
    for (; goesOn(times.length); await sleep(20)) {
      const started = performance.now();
      await memory.search({ query: prose(4) });
      times.push(performance.now() - started);
    }
    return times;
  };
  const path = writeExport(join(cluster.root, "large.jsonl"), "large", Number(options.import), 200);
  const idle = await searchWhile((count) => count < 200);
  const started = performance.now();
  let isOver = false;
  const importing = cluster.importThroughServer(path).finally(() => {
    isOver = true;
  });
  const [{ added }, during] = await Promise.all([importing, searchWhile(() => !isOver)]);
  const import_s = Math.round((performance.now() - started) / 1_000);
  return {
    round: "import",
    added,
    import_s,
    searches: during.length,
    idle_ms: percentiles(idle),
    during_ms: percentiles(during),
  };
}

for (const binaries of options.postgres ? [undefined, options.postgres] : [undefined]) {
  const cluster = new Cluster(binaries);
  // PostgreSQL detaches itself, and would outlive an interrupted run.
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.removeAllListeners(signal).once(signal, () => cluster.stop().finally(() => process.exit(1)));
  }
  try {
    await cluster.start();
    await cluster.importThroughServer(writeExport(join(cluster.root, "seed.jsonl"), "seed", SEEDED_NOTES, 60));
    const clients: Haima[][] = [];
    for (let n = 0; n < CLIENTS; n++) clients.push(await cluster.connect(`agent${n}`));
    // Connections and caches are made before the clock starts.
    await Promise.all(clients.flat().map((memory) => memory.search({ query: prose(4) })));
    const print = (figures: object): void =>
      report({ engine: binaries ? "postgres" : "sqlite", servers: clients[0]!.length, ...figures });
    print(await measure(cluster, clients, "steady"));
    print(await measure(cluster, clients, "faults"));
    print(await measureImport(cluster, clients[0]![0]!));
  } finally {
    await cluster.stop();
  }
}
