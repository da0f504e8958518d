// Opens each view of the panel in Chromium on a small store and a large one. Arguments: [memories] [facts]
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { type Browser, chromium } from "playwright-core";
import { openMemory } from "../src/index.ts";
import { startServer } from "../src/interfaces/http/server.ts";
import { loadConfig } from "../src/store/settings/load.ts";
import { findChromium, settled, show } from "../test/panel/driving.ts";
import { millisecondsOf, report, rounded, scratchFolder, seeded } from "./measure.ts";

const [memories = 20_000, facts = 10_000] = process.argv.slice(2).map(Number);
const SMALLER_BY = 100;
const VIEWS = ["search", "search?q=部署 ledger", "facts", "activity", "library", "sleep", "overview"];
const WORDS = "部署 資料庫 快取 索引 遷移 ledger deploy cache rollback queue latency schema".split(" ");

interface Visit {
  ms: number;
  elements: number;
  longest_task_ms: number;
}

async function fill(home: string, share: number): Promise<string> {
  const random = seeded(1);
  const word = (): string => WORDS[Math.floor(random() * WORDS.length)]!;
  const memory = await openMemory({ upkeep: false, environment: { HOME: home }, directory: home });
  const lines = Array.from({ length: memories * share }, (_, at) =>
    JSON.stringify({
      role: at % 2 ? "assistant" : "user",
      content: `${at} ${Array.from({ length: 20 }, word).join(" ")}`,
    }),
  );
  writeFileSync(join(home, "talk.jsonl"), lines.join("\n"));
  await memory.ingest({ paths: ["talk.jsonl"] });
  // Skewed, so that the entity drawn first is a hub with hundreds of neighbours.
  const entity = (): string => `service ${Math.floor(random() ** 3 * facts * share * 0.2)}`;
  for (let at = 0; at < facts * share; at++)
    await memory.recordFact({ subject: entity(), predicate: `${word()} ${at % 97}`, object: entity() });
  const { token } = await memory.createToken({ agent: "user", access: "owner" });
  await memory.close();
  return token;
}

async function walk(browser: Browser, share: number): Promise<{ visits: Visit[]; gzipped: number }> {
  const home = scratchFolder();
  const token = await fill(home, share);
  const config = await loadConfig({ HOME: home }, { server: { port: 0 } });
  const server = await startServer({ config, log: () => undefined, jobs: [] });
  const page = await browser.newPage();
  page.setDefaultTimeout(300_000);
  // tsx names functions through a helper that the page lacks.
  await page.addInitScript(`globalThis.__name = (value) => value; globalThis.tasks = [];
    new PerformanceObserver((list) => tasks.push(...list.getEntries())).observe({ type: "longtask" });`);
  const bodies: Promise<Buffer>[] = [];
  page.on("response", (response) => bodies.push(response.body().catch(() => Buffer.alloc(0))));
  await page.goto(`${server.url}/#/?token=${token}`);
  await settled(page);
  const gzipped = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  const visits: Visit[] = [];
  for (const view of VIEWS) {
    await page.evaluate("tasks.length = 0");
    const ms = rounded(await millisecondsOf(() => show(page, view)), 0);
    const seen = await page.evaluate<Omit<Visit, "ms">>(`({ elements: document.querySelectorAll("*").length,
      longest_task_ms: Math.max(0, ...tasks.map((task) => task.duration)) })`);
    visits.push({ ms, ...seen });
  }
  await page.close();
  await server.close();
  return { visits, gzipped };
}

const browser = await chromium.launch({ executablePath: findChromium() });
const small = await walk(browser, 1 / SMALLER_BY);
const large = await walk(browser, 1);
await browser.close();
report({ memories, facts, first_load_gzipped_bytes: large.gzipped });
for (const [at, visit] of large.visits.entries()) {
  report({ view: VIEWS[at], ...visit, times_a_hundredth_of_the_store: rounded(visit.ms / small.visits[at]!.ms) });
}
