// Imports a generated ChatGPT export, killing it midway, beside a quarter of its words as text files.
// Its one argument is the size in megabytes.
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { CLI, report, rounded, scratchFolder } from "./measure.ts";
import { CHINESE, ENGLISH, prose, random } from "./prose.ts";

const BYTES = Number(process.argv[2] ?? 700) * 1e6;
const root = scratchFolder();
const [exported, notes, usage] = ["conversations.json", "notes", "usage.json"].map((name) => join(root, name)) as [
  string,
  string,
  string,
];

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
let [messages, textBytes, noteBytes] = [0, 0, 0];
for (let n = 0; statSync(exported).size < BYTES; n++) {
  const { json, texts } = conversation(n);
  appendFileSync(exported, (n ? "," : "") + json);
  messages += texts.length;
  const text = Buffer.from(texts.join("\n\n"));
  textBytes += text.length;
  if (n % 8 >= 2) continue;
  writeFileSync(join(notes, `${n}.txt`), text);
  noteBytes += text.length;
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
  report({
    run,
    seconds: Math.round(seconds),
    cpu_seconds: Math.round(cpu),
    peak_mb,
    progressLines,
    added,
    unchanged,
    memories,
  });
  return { seconds, cpu };
}

report({
  export_mb: BYTES / 1e6,
  text_mb: rounded(textBytes / 1e6, 0),
  notes_mb: rounded(noteBytes / 1e6, 0),
  messages,
});
const killed = await mine("export, killed midway", exported, "chat", messages / 2);
const resumed = await mine("export, resumed", exported, "chat");
await mine("export, again", exported, "chat");
const plain = await mine("text files", notes, "plain");
const against = (bytes: number, clock: "seconds" | "cpu"): number =>
  rounded(bytes / (killed[clock] + resumed[clock]) / (noteBytes / plain[clock]));
// Counting only the words gives the export no credit for its JSON.
for (const clock of ["seconds", "cpu"] as const)
  report({ clock, rate_by_file_size: against(BYTES, clock), rate_by_words: against(textBytes, clock) });
