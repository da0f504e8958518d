// Records what this version promises: its docs' examples, and a small store, vault, export and backup that it wrote.

import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { VERSION } from "../src/base/package.ts";
import { openMemory } from "../src/index.ts";
import { documentedCommands, documentedPrograms } from "./examples.ts";

const target = join("test/fixtures/releases", VERSION);
const root = mkdtempSync(join(tmpdir(), "haima-"));
const home = join(root, "home");
const options = { home, directory: root, environment: { HOME: root }, project: "kiln", time_zone: "UTC" };
let clock = Date.parse("2026-03-02T09:00:00Z");
const [memory, other] = await Promise.all(
  ["planner", "builder"].map((agent) => openMemory({ ...options, agent, now: () => clock++ })),
);
if (!memory || !other) throw new Error("The store did not open.");

cpSync("sample", join(root, "sample"), { recursive: true });
await memory.ingest({ paths: ["sample"], project: "kiln" });
const old = await memory.remember({ text: "埠號用 7001", tags: ["ops"] });
const current = await memory.remember({ text: "埠號改用 7002", supersedes: [old.id], pinned: true });
await other.remember({ text: "a private diary entry", kind: "diary", private: true });
await memory.forget({ id: [(await memory.remember({ text: "a forgotten note" })).id] });
const [korean] = (await memory.search({ query: "중복 청구" })).results;
await memory.forget({ id: [korean!.id], purge: true });
await memory.recordFact({
  subject: "Kiln",
  predicate: "owner",
  object: "平台組",
  from: "2024-01-01",
  to: "2025-03-31",
});
await memory.recordFact({ subject: "Kiln", predicate: "owner", object: "支付組", from: "2025-04-01" });
await memory.link({ from: current.id, to: "kiln/deployment", label: "applies to" });
await other.registerAgent({ personality: "careful" });
await memory.task({ action: "create", title: "升級快取", assignee: "builder" });
await memory.writePage({ page: "發版流程", mode: "truth", text: "週二發版，週五凍結。" });
await memory.writePage({ page: "發版流程", text: "見 [[快取]]。" });

rmSync(target, { recursive: true, force: true });
mkdirSync(target, { recursive: true });
await memory.export({ path: join(root, "export.jsonl") });
await memory.backup({ path: join(root, "backup") });
await Promise.all([memory.close(), other.close()]);
cpSync(join(home, "Ocean"), join(target, "Ocean"), { recursive: true });
cpSync(join(root, "export.jsonl"), join(target, "export.jsonl"));
writeFileSync(join(target, "backup.gz"), gzipSync(readFileSync(join(root, "backup"))));
writeFileSync(join(target, "haima.db.gz"), gzipSync(readFileSync(join(home, "haima.db"))));
const examples = { commands: documentedCommands("."), programs: documentedPrograms(".") };
writeFileSync(join(target, "examples.json"), `${JSON.stringify(examples, null, 2)}\n`);
rmSync(root, { recursive: true });
