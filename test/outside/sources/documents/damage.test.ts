import fc from "fast-check";
import { unzipSync } from "fflate";
import { expect, it, onTestFinished, vi } from "vitest";
import { HaimaError } from "../../../../src/base/errors.ts";
import { edited, fixture, read, textOf } from "./read.ts";

const RUNS = { seed: 6, numRuns: 40 };
const insertion = fc.oneof(
  fc.uint8Array({ maxLength: 8 }),
  fc
    .constantFrom('"', "<", ">", "</", "{", "]", "\n", "99999999999", "-1", "&#xD800;")
    .map((text) => Buffer.from(text)),
);
const damages = fc.array(fc.record({ at: fc.nat(999), cut: fc.constantFrom(0, 1, 20, 1e9), insertion }), {
  minLength: 1,
  maxLength: 3,
});

function damage(original, edits) {
  return edits.reduce((bytes, { at, cut, insertion }) => {
    const start = Math.floor((bytes.length * at) / 1000);
    return Buffer.concat([bytes.subarray(0, start), insertion, bytes.subarray(start + cut)]);
  }, Buffer.from(original));
}

async function expectTextOrCodedError(name, bytes) {
  const outcome = await read(name, bytes).catch((error) => error);
  if (outcome instanceof Error) {
    expect(outcome).toBeInstanceOf(HaimaError);
    expect(outcome.code).toMatch(/^(FILE_|NO_TEXT|UNKNOWN_FORMAT|ARCHIVE_LIMIT)/);
  } else expect(outcome.text.trim()).not.toBe("");
}

it.each([
  ["report-en.pdf"],
  ["unembedded.pdf"],
  ["report-zh.docx"],
  ["report-zh.html"],
  ["a.csv", '品項,"Price"\n"紅茶, ""熱""",12\n綠茶,8\n'],
  ["a.json", '{"品項": [{"a": "紅茶\\n", "b": -1.5e3}, null], "c": {}}'],
  ["a.jsonl", '{"a": "紅茶"}\n{"a": [1, 2]}\n'],
  ["a.ipynb", '{"cells": [{"cell_type": "code", "source": ["x"], "outputs": [{"text": "茶"}]}]}'],
  ["a.txt", "週五不要部署\nNever on Friday\n"],
])("damage to %s gives text or a coded error", async (name, content = fixture(name)) => {
  await fc.assert(
    fc.asyncProperty(damages, (edits) => expectTextOrCodedError(name, damage(content, edits))),
    RUNS,
  );
});

it.each(["report-zh.docx", "report-zh.epub", "orders-zh.xlsx", "slides-zh.pptx"])(
  "damage inside a part of %s gives text or a coded error",
  async (name) => {
    const parts = Object.keys(unzipSync(fixture(name))).filter(
      (part) => !/Layout|Master|theme|slide(?![12]\.)\d/.test(part),
    );
    const property = fc.asyncProperty(fc.constantFrom(...parts), damages, (part, edits) =>
      expectTextOrCodedError(name, edited(name, { [part]: (xml) => damage(xml, edits).toString() })),
    );
    await fc.assert(property, RUNS);
  },
);

it("gives up on a PDF that never finishes a page, and reads the next one", async () => {
  await read("report-en.pdf");
  vi.useFakeTimers({ toFake: ["setTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const stuck = read("endless-font.pdf").catch((error) => error);
  await vi.waitUntil(() => vi.getTimerCount() > 0);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(await stuck).toMatchObject({ code: "FILE_CORRUPT", message: expect.stringContaining("page 1 takes over") });
  vi.useRealTimers();
  expect(await textOf("report-zh.pdf")).toContain("採購計畫");
});

it("reads any table back cell for cell, whatever its separator", async () => {
  const cell = fc.stringMatching(/^[a-z茶][a-z0-9茶,;"]{0,6}$/);
  const rows = fc
    .integer({ min: 2, max: 5 })
    .chain((width) => fc.array(fc.array(cell, { minLength: width, maxLength: width }), { minLength: 2, maxLength: 6 }));
  const property = fc.asyncProperty(rows, fc.constantFrom(",", ";", "\t"), async (table, separator) => {
    const quote = (text) => (/[,;"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
    const text = await textOf("a.csv", table.map((row) => row.map(quote).join(separator)).join("\r\n"));
    expect(text.split("\n").toSpliced(1, 1)).toEqual(table.map((row) => `| ${row.join(" | ")} |`));
  });
  await fc.assert(property, { ...RUNS, numRuns: 200 });
});
