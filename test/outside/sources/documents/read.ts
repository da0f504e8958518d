import { readFileSync } from "node:fs";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { bufferFile } from "../../../../src/outside/sources/file.ts";
import { readRecords } from "../../../../src/workflows/mining/readers.ts";

export const fixture = (name) => readFileSync(new URL(`../../../fixtures/documents/${name}`, import.meta.url));

export async function read(name, content = fixture(name), overrides = {}) {
  const options = { maxBytes: 50 * 2 ** 20, timeZone: "UTC", ...overrides };
  const records = [];
  for await (const record of readRecords(bufferFile(name, Buffer.from(content), options), options))
    records.push(record);
  const warnings = records.filter((record) => record.kind === "warning").map((record) => record.message);
  return { ...records.find((record) => record.kind === "document"), warnings };
}

export const textOf = async (...args) => (await read(...args)).text;

/** A fixture with some of its zipped parts rewritten or added. */
export function edited(name, edits) {
  const parts = unzipSync(fixture(name));
  for (const [part, edit] of Object.entries(edits)) {
    parts[part] = strToU8(edit(parts[part] ? strFromU8(parts[part]) : ""));
  }
  return Buffer.from(zipSync(parts, { level: 1 }));
}
