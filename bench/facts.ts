// `facts` on 100,000 facts beside a keyword search of the same store. Argument: SUITE
import { join } from "node:path";
import { invoke } from "../src/interfaces/app/invoke.ts";
import { openStore } from "../src/interfaces/app/open.ts";
import type { FactDraft } from "../src/knowledge/facts/fact.ts";
import { factsBeside } from "../src/knowledge/facts/output.ts";
import type { Caller } from "../src/store/runtime/caller.ts";
import { closeRuntime, createContext } from "../src/store/runtime/context.ts";
import { loadConfig } from "../src/store/settings/load.ts";
import { latencyOf, report, rounded, scratchFolder, seeded } from "./measure.ts";
import { mine } from "./product.ts";
import { readSuite, writeHaystack } from "./suites.ts";

const FACTS = 100_000;
const ENTITIES = 20_000;
const PREDICATES = ["uses", "owner", "depends on", "knows", "位於", "負責"];

const haystack = readSuite(process.argv[2]!).haystacks[0]!;
const home = scratchFolder();
const environment = { HOME: home, HAIMA_HOME: join(home, "store"), HAIMA_DATABASE_URL: process.env.HAIMA_DATABASE_URL };
writeHaystack(haystack, join(home, "files"));
mine(join(home, "files"), [], environment);

const runtime = await openStore(await loadConfig(environment));
const caller: Caller = { agent: "bench", access: "owner", connection: "bench", place: {} };
const context = createContext(runtime, caller, "import");
const random = seeded(7);
const han = (): string => String.fromCharCode(0x4e00 + Math.floor(random() * 3_000));
const names = Array.from({ length: ENTITIES }, (_, at) => (at % 2 ? `Service ${at}` : han() + han() + han()));
// Skewed, so that the first few entities have a thousand facts or more.
const skewed = (): string => names[Math.floor(random() ** 2 * ENTITIES)]!;
const questions = haystack.queries.slice(0, 500).map(({ text }) => text);
const beside = (query: string): Promise<unknown> => factsBeside(context, query, undefined, 300);

/** Returns the processor time of a call, which on a busy machine says more than its latency. */
async function measure(
  name: string,
  inputs: string[],
  work: (input: string) => unknown,
  base?: number,
): Promise<number> {
  await latencyOf(inputs.slice(0, 100), work);
  const before = process.cpuUsage();
  const latency = await latencyOf(inputs, work);
  const { user, system } = process.cpuUsage(before);
  const cpu = (user + system) / 1000 / inputs.length;
  report({ name, ...latency, cpu_ms: rounded(cpu), ...(base && { cpu_of_search: rounded(cpu / base) }) });
  return cpu;
}

const search = await measure("search", questions, (query) => invoke(runtime, caller, "search", { query }));
await measure("facts beside a search, with none stored", questions, beside, search);
for (let stored = 0; stored < FACTS; stored += 5_000) {
  const drafts = Array.from({ length: 5_000 }, (_, at): FactDraft => {
    const validTo = random() < 0.3 ? Date.UTC(2024, 0) : null;
    return { subject: skewed(), predicate: PREDICATES[at % PREDICATES.length]!, object: skewed(), validTo };
  });
  const prepared = await prepareFacts(context, drafts);
  await context.db.write((tx) => addRecords(context, tx, factTable, prepared));
}
const facts = (entity: string): Promise<unknown> => invoke(runtime, caller, "facts", { entity });
await measure("facts", questions.map(skewed), facts, search);
await measure(
  "facts of the busiest entities",
  questions.map((_, at) => names[at % 5]!),
  facts,
  search,
);
await measure("facts beside a search that names no entity", questions, beside, search);
await measure(
  "facts beside a search that names one",
  questions.map((text) => `${skewed()}${text}`),
  beside,
  search,
);
await closeRuntime(runtime);
