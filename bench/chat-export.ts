// Imports a generated ChatGPT export, killing it midway, beside the same words as text files. Build first.
// Usage: tsx bench/chat-export.ts [megabytes]
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const BYTES = Number(process.argv[2] ?? 700) * 1e6;
const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const root = mkdtempSync(join(tmpdir(), "haima-bench-"));
const [exported, notes, usage] = ["conversations.json", "notes", "usage.json"].map((name) => join(root, name)) as [
  string,
  string,
  string,
];

let seed = 1;
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

const letters = (first: number, range: number, count: number): string =>
  String.fromCharCode(...Array.from({ length: count }, () => first + range * random() ** 2));
const ENGLISH = Array.from({ length: 30_000 }, () => `${letters(97, 26, 3 + random() * 6)} `);
const CHINESE = Array.from({ length: 30_000 }, () => letters(0x4e00, 3500, 2));

/** Words by Zipf's law, in sentences and paragraphs. */
function prose(words: string[], count: number): string {
  const stop = words === CHINESE ? "。" : ". ";
  return Array.from(
    { length: count },
    (_, n) => words[Math.floor(words.length ** random())] + (n % 60 === 59 ? `${stop}\n\n` : n % 12 === 11 ? stop : ""),
  ).join("");
}

function conversation(n: number): { json: string; texts: string[] } {
  const id = (turn: number): string => createHash("md5").update(`${n} ${turn}`).digest("hex");
  const texts = Array.from({ length: 20 }, (_, turn) =>
    prose(n % 2 ? CHINESE : ENGLISH, turn % 2 ? 80 + random() * 400 : 10 + random() * 60),
  );
  const nodes = texts.map((text, turn) => {
    const message = {
      id: id(turn),
      author: { role: turn % 2 ? "assistant" : "user", name: null, metadata: {} },
      create_time: 1_700_000_000.5 + n * 3600 + turn * 30,
      content: { content_type: "text", parts: [text] },
      status: "finished_successfully",
      metadata: { model_slug: "model", request_id: id(-turn) },
      recipient: "all",
    };
    return [id(turn), { id: id(turn), message, parent: turn ? id(turn - 1) : null, children: [id(turn + 1)] }];
  });
  return {
    texts,
    json: JSON.stringify({
      title: `Chat ${n}`,
      create_time: 1_700_000_000,
      mapping: Object.fromEntries(nodes),
      current_node: id(19),
      id: id(99),
    }),
  };
}

mkdirSync(notes);
writeFileSync(exported, "[");
let [messages, textBytes] = [0, 0];
for (let n = 0; statSync(exported).size < BYTES; n++) {
  const { json, texts } = conversation(n);
  appendFileSync(exported, (n ? "," : "") + json);
  writeFileSync(join(notes, `${n}.txt`), texts.join("\n\n"));
  messages += texts.length;
  textBytes += Buffer.byteLength(texts.join("\n\n"));
}
appendFileSync(exported, "]");

// Written twice a second, since a killed process reports nothing.
const probe = join(root, "probe.cjs");
writeFileSync(
  probe,
  `if (require("worker_threads").isMainThread) {
  const fs = require("fs"), path = ${JSON.stringify(usage)};
  const save = () => { fs.writeFileSync(path + "~", JSON.stringify(process.resourceUsage())); fs.renameSync(path + "~", path); };
  setInterval(save, 500).unref(); process.on("exit", save); }`,
);

async function mine(
  run: string,
  path: string,
  store: string,
  killAfter = Number.POSITIVE_INFINITY,
): Promise<{ seconds: number; cpu: number }> {
  const env = { HOME: root, HAIMA_HOME: join(root, store) };
  const started = performance.now();
  const child = spawn(process.execPath, ["-r", probe, CLI, "mine", path, "--json"], { env });
  let progressLines = 0;
  child.stderr.on("data", (line) => {
    progressLines++;
    if (Number(/(\d+) added/.exec(String(line))?.[1]) >= killAfter) child.kill("SIGKILL");
  });
  const [output] = await Promise.all([readAll(child.stdout), once(child, "close")]);
  const seconds = (performance.now() - started) / 1000;
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(usage, "utf8"));
  const cpu = (userCPUTime + systemCPUTime) / 1e6;
  const { added, unchanged } = JSON.parse(output || "{}");
  const { memories } = JSON.parse(execFileSync(process.execPath, [CLI, "status", "--json"], { env, encoding: "utf8" }));
  const peak_mb = Math.round(maxRSS / 1024);
  console.log(
    JSON.stringify({
      run,
      seconds: Math.round(seconds),
      cpu_seconds: Math.round(cpu),
      peak_mb,
      progressLines,
      added,
      unchanged,
      memories,
    }),
  );
  return { seconds, cpu };
}

console.log(JSON.stringify({ export_mb: Math.round(BYTES / 1e6), text_mb: Math.round(textBytes / 1e6), messages }));
const plain = await mine("the same words as text files", notes, "plain");
const killed = await mine("export, killed midway", exported, "chat", messages / 2);
const resumed = await mine("export, resumed", exported, "chat");
await mine("export, again", exported, "chat");
// By the words stored, so that the export gets no credit for its JSON.
const rate = (measure: "seconds" | "cpu"): number =>
  Number((plain[measure] / (killed[measure] + resumed[measure])).toFixed(2));
console.log(JSON.stringify({ rate_against_text: rate("seconds"), rate_against_text_by_cpu: rate("cpu") }));
rmSync(root, { recursive: true });
