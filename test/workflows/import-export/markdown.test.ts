import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readMarkdown, writeMarkdown } from "../../../src/workflows/import-export/markdown.ts";
import { folder } from "../../support/folders.ts";

const AWKWARD = [
  "\n",
  "\r\n",
  "\r",
  "\\",
  "<!-- haima ",
  '{"type":"end"}',
  " -->",
  "### ",
  "\u2028",
  "\ufffd",
  "\ufeff",
  "快",
  "𠮷",
  " ",
];
const awkward = fc.array(fc.constantFrom(...AWKWARD), { maxLength: 12 }).map((parts) => parts.join(""));

test("any text and title come back from Markdown as they were", async () => {
  const root = folder();
  let run = 0;
  const property = fc.asyncProperty(
    fc.array(fc.record({ text: awkward, title: awkward }), { maxLength: 5 }),
    async (messages) => {
      const records = messages.map((fields, n) => ({
        type: "memory",
        id: `m${n}`,
        kind: "message",
        conversation: "c",
        ...fields,
      }));
      const path = join(root, String(run++));
      await writeMarkdown(path, [records]);
      const read = [];
      for await (const { record } of readMarkdown(path, ["memory"])) if (record.type === "memory") read.push(record);
      expect(read).toEqual(records);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 300 });
});
