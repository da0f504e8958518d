import fc from "fast-check";
import { expect, it } from "vitest";
import { parseQuery } from "../../../src/base/text/query.ts";
import { buildSegment } from "../../../src/memory/keyword-index/build.ts";
import { PostingList } from "../../../src/memory/keyword-index/reader.ts";
import { dictionarySlot, Entries, traitsOf } from "../../../src/memory/keyword-index/segment.ts";
import { PassageTable } from "../../../src/memory/keyword-index/table.ts";
import { scorePostings } from "../../../src/recall/search/first-stage.ts";
import { Preferences } from "../../../src/recall/search/preferences.ts";
import { rarity } from "../../../src/recall/search/vocabulary.ts";

const WORDS = [
  "rare",
  "seldom",
  "seldom",
  ...Array(4).fill("often"),
  ...Array(12).fill("common"),
  ...Array(9).fill("x"),
];

function stageFor(passages, leanings) {
  const { blocks, bits } = buildSegment(
    passages.map(({ words, ...memory }) => ({
      text: words.join(" "),
      heading: null,
      memory: { title: null, tags: [], speaker: memory.conversation && "user", time: 0, ...memory },
    })),
  );
  const table = new PassageTable();
  table.append(1, traitsOf(blocks[0]));
  const query = parseQuery("the rare seldom often common");
  const terms = query.terms.flatMap((term) => {
    const entry = new Entries(blocks[dictionarySlot(term.term, bits)]);
    if (!entry.seek(term.term)) return [];
    const list = new PostingList();
    list.add({ id: 1, base: 1 }, entry);
    list.pieces[0].data ??= blocks[entry.slot];
    return { ...term, list, overall: term.weight, rarity: rarity(list.frequency, table.passages) };
  });
  return { table, terms, query, preferences: new Preferences(table, query, leanings), admits: undefined };
}

const ranked = (candidates, count) => candidates.best(count).map((at) => [candidates.nums[at], candidates.scores[at]]);

it("ranks the same whether or not postings are skipped, however deep it is asked", () => {
  const passage = fc.record({
    words: fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 5 }),
    conversation: fc.constantFrom(null, null, null, null, "a", "b"),
    project: fc.constantFrom(null, "here"),
  });
  let skipped = 0;
  const property = fc.property(
    fc.array(passage, { minLength: 30, maxLength: 200, size: "max" }),
    fc.integer({ min: 1, max: 8 }),
    fc.constantFrom(undefined, "here"),
    (passages, depth, project) => {
      const stage = stageFor(passages, { project, periods: [] });
      const [all, some] = [scorePostings(stage), scorePostings({ ...stage, depth })];
      skipped += all.nums.length - some.nums.length;
      for (const count of [depth, depth * 4, 500]) expect(ranked(some, count)).toEqual(ranked(all, count));
    },
  );
  fc.assert(property, { seed: 11, numRuns: 100 });
  expect(skipped).toBeGreaterThan(1_000);
});
