import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { termsOf } from "../../../src/base/text/analyser.ts";
import { openStore } from "../../../src/interfaces/app/open.ts";
import { buildSegment } from "../../../src/memory/keyword-index/build.ts";
import { ByteReader } from "../../../src/memory/keyword-index/bytes.ts";
import { mergeSegments } from "../../../src/memory/keyword-index/merge.ts";
import { dictionarySlot, Entries, readPostings } from "../../../src/memory/keyword-index/segment.ts";
import { blocksFrom, listSegments } from "../../../src/memory/keyword-index/sql.ts";
import { addSegment, mergeRun } from "../../../src/memory/keyword-index/write.ts";
import { closeRuntime } from "../../../src/store/runtime/context.ts";
import { loadConfig } from "../../../src/store/settings/load.ts";
import { ENGINES } from "../../support/legs.ts";

const memory = { title: null, tags: [], speaker: null, conversation: null, project: null, time: 0 };

function contentsOf({ blocks, bits }) {
  const lists = new Map();
  for (let slot = 1; slot <= 2 ** bits; slot++) {
    for (const entries = new Entries(blocks[slot]); entries.next(); ) {
      expect(dictionarySlot(entries.term, bits)).toBe(slot);
      const postings = new Int32Array(entries.frequency * 2);
      readPostings(
        entries.slot ? new ByteReader(blocks[entries.slot]) : new ByteReader(entries.data, entries.inline),
        entries.frequency,
        0,
        postings,
        0,
      );
      lists.set(entries.term, [...postings]);
    }
  }
  return lists;
}

function naive(texts) {
  const lists = new Map();
  for (const [num, text] of texts.entries()) {
    const terms = termsOf(text ?? "");
    for (const term of new Set(terms))
      lists.set(term, [...(lists.get(term) ?? []), num, terms.filter((one) => one === term).length]);
  }
  return lists;
}

it("holds the postings of a naive index, however it is split, merged and purged", () => {
  const text = fc
    .array(fc.constantFrom(..."的的的的快取延遲記憶體會議部署 ab1"), { minLength: 1, maxLength: 12 })
    .map((chars) => chars.join(""));
  const parts = fc.array(fc.array(fc.option(text, { nil: undefined }), { maxLength: 150, size: "max" }), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.property(parts, fc.integer({ min: 1, max: 9 }), (rows, every) => {
    const segments = rows.map((row, index) => ({
      ...buildSegment(row.map((one) => one && { text: one, heading: null, memory })),
      base: 100 + rows.slice(0, index).flat().length,
    }));
    expect(contentsOf(mergeSegments(segments))).toEqual(naive(rows.flat()));
    const left = rows.flat().map((one, at) => (at % every === 0 ? undefined : one));
    const kept = new Set(left.flatMap((one, at) => (one ? 100 + at : [])));
    const purged = mergeSegments(segments.map((segment) => ({ ...segment, kept })));
    expect([contentsOf(purged), purged.passages]).toEqual([naive(left), kept.size]);
  });
  fc.assert(property, { seed: 7, numRuns: 40 });
});

it.for(ENGINES)("holds the same when merged a range of terms at a time, on $name", async (leg) => {
  const runtime = await openStore(await loadConfig((await leg.create()).environment));
  onTestFinished(() => closeRuntime(runtime));
  // Common words have long lists, and the parts' dictionaries differ in size.
  const textOf = (n) => `的 w${n % 2} x${n % 3} y${n % 5} 快取 z${n} ${String.fromCodePoint(0x4e00 + (n % 400))}`;
  let texts = [];
  for (const [size, slices] of [
    [900, 3],
    [2, 7],
    [1_200, 2],
    [300, 500],
  ]) {
    const row = Array.from({ length: size }, (_, at) => textOf(texts.length + at));
    const segment = buildSegment(row.map((text) => ({ text, heading: null, memory })));
    await runtime.db.write((tx) => addSegment(tx, 1 + texts.length, segment));
    texts = [...texts, ...row].map((text, at) => (at % 101 === slices ? undefined : text));
    const kept = new Set(texts.flatMap((text, at) => (text ? 1 + at : [])));
    const run = await listSegments(runtime.db);
    expect(await mergeRun(runtime, run, kept, slices)).toBe(true);
    expect(await mergeRun(runtime, run, kept, slices)).toBe(false);
    const [merged, ...others] = await listSegments(runtime.db);
    const expected = naive(texts);
    expect(contentsOf({ ...merged, blocks: await blocksFrom(runtime.db, merged.id, 0, 1e6) })).toEqual(expected);
    const postings = [...expected.values()].flat().length / 2;
    expect([merged, others]).toMatchObject([{ passages: kept.size, terms: expected.size, postings }, []]);
  }
});
