import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { HaimaError } from "../../../src/base/errors.ts";
import { bufferFile } from "../../../src/outside/sources/file.ts";
import { jsonItems } from "../../../src/outside/sources/json-items.ts";
import { chatgpt, claudeExport, slackFiles, telegramChat, zipOf } from "./chat-samples.ts";
import { folder, jsonLines, read } from "./conversations.ts";
import { claudeLine, codexLegacy, dshEvent, dshHeader, opencodeDatabase, zstdFrame } from "./history-samples.ts";

const runs = { seed: 20260105, numRuns: 100 };
const structured = {
  "conversations.json": [
    chatgpt("c", [
      ["u", "root", "user", "你好"],
      ["a", "u", "assistant", "hi"],
    ]),
  ],
  "claude.json": claudeExport,
  "2026-01-05.json": slackFiles["研發/2026-01-05.json"],
  "result.json": telegramChat,
  "plain.jsonl": [
    { role: "user", content: "你好", timestamp: 1 },
    { role: "Ann", content: [{ type: "text", text: "hi" }] },
  ],
  "claude-code.jsonl": [claudeLine(1, "user", "你好"), claudeLine(2, "assistant", [{ type: "text", text: "hi" }])],
  "codex.jsonl": codexLegacy,
  "session.jsonl": [dshHeader, dshEvent(1, "user", "你好"), dshEvent(2, "assistant", "hi")],
};
const written = (name, value) => (name.endsWith("l") ? jsonLines(value) : JSON.stringify(value));

function database() {
  const path = join(folder(), "opencode.db");
  const host = opencodeDatabase(path, 1);
  host.session("s");
  host.message("s", 1, "user", "你好");
  host.close();
  return readFileSync(path);
}

const samples = {
  ...Object.fromEntries(Object.entries(structured).map(([name, value]) => [name, written(name, value)])),
  "line.txt": '[LINE] 與小美的聊天記錄\n\n2026/01/05（一）\n下午03:04\t小美\t"一\n二"\n15:05\tBen\tok\n',
  "whatsapp.txt": "1/25/26, 3:04 PM - Ann: hi\nthere\n1/26/26, 3:05 PM - 小美: 好\n",
  "dialogue.txt": "[2026-01-05 15:04] User: 你好\nAssistant: hi\n",
  "slack.zip": zipOf(slackFiles),
  "session.jsonl.zstd": Buffer.concat(structured["session.jsonl"].map((line) => zstdFrame(jsonLines([line])))),
  "opencode.db": database(),
};

async function expectRecordsOrNamedError(name, content) {
  const result = await read(name, content).catch((error) => {
    if (!(error instanceof HaimaError)) throw error;
    return { messages: [] };
  });
  for (const { speaker, text, time = 0 } of result.messages) {
    expect([typeof speaker, typeof text, Number.isFinite(time)]).toEqual(["string", "string", true]);
  }
}

it.each(Object.keys(samples))("%s with damaged bytes gives records or a named error", async (name) => {
  const edit = fc.tuple(fc.nat(), fc.nat(8), fc.uint8Array({ maxLength: 4 }), fc.boolean());
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      let bytes = Buffer.from(samples[name]);
      for (const [place, removed, added, inPlace] of edits) {
        const at = place % (bytes.length + 1);
        const rest = removed === 8 ? bytes.length : at + (inPlace ? added.length : removed);
        bytes = Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(rest)]);
      }
      return expectRecordsOrNamedError(name, bytes);
    }),
    runs,
  );
});

it.each(Object.keys(structured))("%s with a field of the wrong type gives records or a named error", async (name) => {
  const wrong = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("__proto__", { toString: 1 }, 1e300));
  await fc.assert(
    fc.asyncProperty(fc.nat(), wrong, (place, value) => {
      const copy = structuredClone(structured[name]);
      const fields = (node) =>
        node && typeof node === "object" ? Object.keys(node).flatMap((key) => [[node, key], ...fields(node[key])]) : [];
      const [owner, key] = fields(copy)[place % fields(copy).length];
      owner[key] = value;
      return expectRecordsOrNamedError(name, written(name, copy));
    }),
    runs,
  );
});

it("splits a JSON array as JSON.parse does, wherever the stream is cut", async () => {
  const options = { maxBytes: 0, timeZone: "UTC" };
  const item = fc.oneof(fc.jsonValue({ stringUnit: "grapheme" }), fc.string({ unit: fc.constantFrom("\\", '"', "]") }));
  await fc.assert(
    fc.asyncProperty(fc.array(item), fc.integer({ min: 1, max: 9 }), fc.nat(2), async (list, step, indent) => {
      const bytes = Buffer.from(JSON.stringify({ skip: [{ list: [1] }], list }, null, indent));
      const pieces = Array.from({ length: Math.ceil(bytes.length / step) }, (_, n) =>
        bytes.subarray(n * step, (n + 1) * step),
      );
      const file = { ...bufferFile("a.json", bytes, options), stream: () => pieces };
      const items = [];
      for await (const { json } of jsonItems(file, options, (path) => path === "list")) items.push(JSON.parse(json));
      expect(items).toEqual(JSON.parse(bytes.toString()).list);
    }),
    runs,
  );
});
