import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ENGINES } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { pagesOf, pair, settle } from "../../workflows/sync/support.ts";

const FILLER = "The glaze ran, the shelf was scraped, and the log was kept. ".repeat(12);
const note = (at) => `firing${at}x ${FILLER}`;

test.for(ENGINES.flatMap((leg) => [1, -1].map((order) => ({ leg, order, name: leg.name }))))(
  "a long tide stores its timeline once, and keeps each truth in history, on $name in order $order",
  async ({ leg, order }) => {
    const { a, b } = await pair({ leg }, {});
    const { memory } = a;
    const day = (at) => new Date(Date.UTC(2025, 5, 15 + at)).toISOString().slice(0, 10);
    const set = (at) =>
      memory.writePage({ page: "Status", mode: "truth", text: `truth${at}x`, note: note(at), date: day(at) });
    const { source } = await set(0);
    await set(1);
    if (order < 0) writeFileSync(source, readFileSync(source, "utf8").replace(/(- \*\*.*\n)(- \*\*.*\n)/, "$2$1"));
    const writes = [];
    for (let at = 2; at < 30; at++) {
      writes.push(await set(at));
      if (at % 8 === 0) await settle(a, b);
    }
    const size = async ({ id }) => (await memory.get({ id, budget: 20_000 })).text.length;
    expect(await size(writes.at(-2))).toBeLessThan((await size(writes.at(-1))) / 10);
    for (const at of [0, 13, 28, 29]) {
      const [hit] = (await memory.search({ query: `firing${at}x` })).results;
      expect([hit.id, hit.text]).toEqual([writes.at(-1).id, expect.stringContaining(`firing${at}x`)]);
    }
    expect(await texts(memory, '"truth20x"')).toEqual([]);
    expect(await texts(memory, '"truth20x"', { history: true })).toEqual([expect.stringContaining("truth20x")]);

    await memory.undo({ batch: writes.at(-1).batch });
    const page = await memory.readPage({ page: "Status" });
    expect([page.tide.truth, page.text]).toEqual(["truth28x", readFileSync(source, "utf8")]);
    await settle(a, b);
    expect(Object.values(await pagesOf(b.memory))).toEqual([page.text]);
    expect((await memory.checkStore()).checks.filter(({ ok }) => !ok)).toEqual([]);
  },
);
