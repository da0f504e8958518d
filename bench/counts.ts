// `status` and the lists of projects, topics and agents, as a store grows: [SIZE…], default 20000 1000000

import { millisecondsOf, percentile, report, rounded, scratchFolder } from "./measure.ts";

const ROUNDS = 41;
const FILES_A_CALL = 2_500;
const built = new URL("../dist/api/index.mjs", import.meta.url).href;
const { openMemory }: typeof import("../src/index.ts") = await import(built);

/** Counting does not read text, so each document is one line. They lie in 8 projects and 5 topics. */
async function storeOf(size: number): Promise<Record<string, () => Promise<unknown>>> {
  const home = scratchFolder();
  const memory = await openMemory({ upkeep: false, home, environment: { HOME: home }, directory: home });
  for (let from = 0, call = 0; from < size; from += FILES_A_CALL, call++) {
    const records = Array.from({ length: Math.min(FILES_A_CALL, size - from) }, (_, at) => ({
      kind: "document" as const,
      part: String(at),
      text: `line ${at % 100}`,
      project: `project${at % 8}`,
    }));
    const files = [{ path: `/notes/${call}.md`, modified: Date.now(), cursor: null, fingerprint: null, records }];
    await memory.upload({ files, topic: `topic${call % 5}`, last: from + FILES_A_CALL >= size });
  }
  // Some have been hidden since, the newest among them.
  await memory.forget({ id: (await memory.browse({ view: "recent", limit: 20 })).items.map(({ name }) => name!) });
  return {
    status: () => memory.status(),
    projects: () => memory.browse({ view: "projects" }),
    topics: () => memory.browse({ view: "topics" }),
    agents: () => memory.browse({ view: "agents" }),
  };
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [20_000, 1_000_000];
const stores = [];
for (const size of sizes) stores.push(await storeOf(size));
for (const name of Object.keys(stores[0]!)) {
  const times = stores.map((): number[] => []);
  // In turns, so that a busy machine slows all alike.
  for (let round = 0; round < ROUNDS; round++)
    for (const [at, store] of stores.entries()) times[at]!.push(await millisecondsOf(store[name]!));
  const medians = times.map((own) => percentile(own, 0.5));
  const p50_ms = Object.fromEntries(sizes.map((size, at) => [size, rounded(medians[at]!)]));
  report({ call: name, p50_ms, largest_against_smallest: rounded(medians.at(-1)! / medians[0]!) });
}
process.exit();
