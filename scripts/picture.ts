// Takes docs/panel.png: the sample is mined, and an agent then works beside it for four weeks. Build the panel first.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { transcriptOf } from "../bench/histories.ts";
import { scratchFolder } from "../bench/measure.ts";
import type { Conversation } from "../bench/suites.ts";
import { DAY } from "../src/base/durations.ts";
import { openMemory } from "../src/index.ts";
import { startServer } from "../src/interfaces/http/server.ts";
import { loadConfig } from "../src/store/settings/load.ts";
import { conversationOf } from "../src/workflows/mining/identity.ts";
import { findChromium, settled } from "../test/panel/driving.ts";

type Turn = Omit<Conversation["messages"][number], "id">;

const project = "shop";
const ask = (text: string): Turn => ({ speaker: "user", text });
const run = (command: string, text: string, failed = false): Turn => ({
  speaker: "tool",
  tool: "Bash",
  input: { command },
  text,
  failed,
});

/** By the day after the sample's last conversation. */
const LATER: [number, Turn[]][] = [
  [7, [ask("How often does the backup run?")]],
  [14, [ask("为什么要换掉缓存？")]],
  [15, [ask("How many times is a failed payment retried? Check max_retries")]],
  [
    22,
    [
      ask("Why are refunds missing from the monthly sales report?"),
      run("python report.py", "Exit code 1\nModuleNotFoundError: No module named 'pandas'", true),
      run("uv run python report.py", "Wrote report.pdf"),
    ],
  ],
];

const HOME = scratchFolder();
const began = Date.UTC(2026, 2, 3, 12);
let now = began;
const clock = (): number => now;
const memory = await openMemory({ environment: { HOME }, agent: "claude-code", upkeep: false, now: clock });
await memory.ingest({ paths: ["sample"], project });
for (const [day, turns] of LATER) {
  const [id, start] = [`day-${day}`, began + day * DAY];
  const conversation = conversationOf("", `claude-code:${id}`);
  for (const [at, { speaker, text, input, failed }] of turns.entries()) {
    now = start + at * 1_000;
    if (speaker === "user") await memory.recall({ prompt: text, conversation, project });
    if (failed) await memory.recall({ ...input, error: text, conversation, project });
  }
  const messages = turns.map((turn, at) => ({ ...turn, id: `${id}-${at}` }));
  writeFileSync(join(HOME, `${id}.jsonl`), transcriptOf({ id, time: "", messages }, start));
  now += 3_600_000;
  await memory.ingest({ paths: [join(HOME, `${id}.jsonl`)], project });
}
await memory.sleep();
const { token } = await memory.createToken({ agent: "user", access: "owner" });
await memory.close();

const config = await loadConfig({ HOME }, { server: { port: 0 } });
const server = await startServer({ config, log: () => undefined, jobs: [], now: clock });
const browser = await chromium.launch({ executablePath: findChromium() });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, locale: "en-GB" });
await page.clock.setFixedTime(now);
await page.goto(`${server.url}/#/?token=${token}`);
await page.locator(".latest [aria-disabled=false]").first().waitFor();
await settled(page);
await page.screenshot({ path: "docs/panel.png" });
await browser.close();
await server.close();
