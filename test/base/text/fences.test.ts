import fc from "fast-check";
import { expect, it } from "vitest";
import { fencedBlocks, fencedLines } from "../../../src/base/text/fences.ts";

const blocks = (text, as) => fencedBlocks(text, as).map(({ start, end }) => text.slice(start, end));

it.for([
  ["a\n```js\nx\n```\nb", ["```js\nx\n```\n"]],
  ["````\n```\nx\n```\n````\n", ["````\n```\nx\n```\n````\n"]],
  ["~~~\r\n```\r\n~~~\r\nb", ["~~~\r\n```\r\n~~~\r\n"]],
  ["- ```sh\n  x\n  ```\n> ```\n> y", ["- ```sh\n  x\n  ```\n", "> ```\n> y"]],
  ["```inline``` code\n", []],
])("finds the same blocks of %j in a file and a message", ([text, expected]) => {
  expect([blocks(text, "file"), blocks(text, "message")]).toEqual([expected, expected]);
});

it("takes a file that a message quotes for one block", () => {
  const nested = "```md\n```sh\nx\n```\nmore\n```\n";
  expect([blocks(`${nested}after`, "message"), blocks(nested, "file").length]).toEqual([[nested], 2]);
  const unended = "```md\n```\nx\n```\nlast line```\n";
  expect(blocks(`${unended}after`, "message")).toEqual([unended]);
});

it("gives every line once, and blocks that are in order and apart", () => {
  const pieces = fc.array(fc.constantFrom("```", "````", "~~~", "md", "sh", "x", " ", "> ", "\n", "\n", "\r\n"));
  const property = fc.property(pieces, fc.constantFrom("file", "message"), (chosen, as) => {
    const text = chosen.join("");
    expect([...fencedLines(text, as)].map(({ line }) => line).join("")).toBe(text);
    const bounds = fencedBlocks(text, as).flatMap(({ start, end }) => [start, end]);
    expect(bounds).toEqual(bounds.toSorted((a, b) => a - b));
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
