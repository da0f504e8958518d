import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folder, jsonLines } from "../../support/folders.ts";

export const CHAT = jsonLines(
  { role: "user", content: "快取要換成什麼？", timestamp: "2025-03-01T09:00:00Z" },
  { role: "assistant", content: "換成 Redis。\n\n<!-- haima {} -->\n", timestamp: "2025-03-01T09:00:00Z" },
  { role: "user", content: "好", timestamp: "2025-03-01T09:01:00Z" },
);

/** Gives a store one of everything that an export carries. */
export async function fill(store) {
  const [memory, other] = [await store.open(), await store.open({ agent: "reviewer" })];
  const note = async (text, fields = {}) => (await memory.remember({ text, ...fields })).id;
  const old = await note("The port is 7001", { project: "kiln", tags: ["net"] });
  const current = await note("The port is 7002", { project: "kiln", supersedes: old, importance: 0.9 });
  const [forgotten, purged] = [await note("a passing thought"), await note("zq9canary77")];
  await memory.forget({ id: forgotten });
  await memory.forget({ id: purged, purge: true });
  await note("my own secret plan", { private: true });
  await note("sealed work", { project: "sealed" });
  await memory.isolateProject({ project: "sealed" });
  const doubt = await other.remember({ text: "reviewer's hidden doubt", private: true });
  const remark = await other.remember({ text: "reviewer's open remark", project: "glaze" });
  await memory.ingest({
    paths: [folder({ "採購.md": "# 採購\r\n\r\n報價三萬\r\n", "chat.jsonl": CHAT })],
    project: "kiln",
  });
  await memory.recordFact({ subject: "Kiln", predicate: "uses", object: "Redis", project: "kiln" });
  await memory.task({ action: "create", title: "Fire the kiln", project: "kiln" });
  await memory.recordFact({ subject: "Kiln", predicate: "port", object: "7002", source: current, from: "2025-01-01" });
  await memory.recordFact({ action: "merge", subject: "窯", object: "Kiln" });
  await memory.link({ from: current, to: remark.id, label: "noted by" });
  await other.registerAgent({ personality: "Careful", metadata: { team: "north" } });
  await memory.workingState({ key: "plan", text: "step two" });
  await other.workingState({ key: "plan", text: "reviewer's hidden scratch" });
  await other.recordFact({ subject: "Kiln", predicate: "is", object: "hidden trouble", source: doubt.id });
  return { memory, other, current };
}

export async function exported(memory, options = {}) {
  return (await memory.export({ path: join(folder(), "export"), ...options })).path;
}

export function recordsAt(path) {
  return readFileSync(path, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export async function recordsOf(memory, options = {}) {
  return recordsAt(await exported(memory, options));
}
