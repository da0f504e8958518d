import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { openFile } from "../../../src/outside/sources/file.ts";
import { readRecords } from "../../../src/workflows/mining/readers.ts";

const root = mkdtempSync(join(tmpdir(), "haima-chats-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** Writes files into a new folder. Anything but a string or bytes is written as JSON. */
export function folder(files = {}) {
  const path = mkdtempSync(join(root, "f-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(
      join(path, name),
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
  }
  return path;
}

export async function readPath(path, overrides = {}) {
  const options = { maxBytes: 50 * 2 ** 20, timeZone: "Asia/Taipei", ...overrides };
  const records = [];
  for await (const record of readRecords(openFile(path, statSync(path).size, options), options)) records.push(record);
  const of = (kind) => records.filter((record) => record.kind === kind);
  const messages = of("conversation").flatMap((conversation) => conversation.messages);
  const skipped = {};
  for (const { reason, count = 1 } of of("skipped")) skipped[reason] = (skipped[reason] ?? 0) + count;
  return {
    records,
    messages,
    skipped,
    conversations: of("conversation"),
    documents: of("document"),
    warnings: of("warning").map((warning) => warning.message),
    cursor: of("cursor").at(-1)?.cursor,
    said: messages.map((message) => `${message.speaker}: ${message.text}`),
    times: messages.map((message) => message.time && new Date(message.time).toISOString().slice(0, 19)),
  };
}

export const read = (name, content, options = {}) => readPath(join(folder({ [name]: content }), name), options);
