import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { splitFrontMatter, withFrontMatter } from "../../../src/knowledge/vault/front-matter.ts";
import { safeName } from "../../../src/knowledge/vault/names.ts";
import { currentTruth, keepsTimeline, parseTide, withEntry, withTruth } from "../../../src/knowledge/vault/tide.ts";
import { linksOf } from "../../../src/knowledge/vault/wikilinks.ts";

const SEEDED = { seed: 5, numRuns: 300 };
const MARKS = [
  "[[",
  "]]",
  "|",
  "#",
  "# ",
  "!",
  "`",
  "```",
  "~~~",
  "---",
  "\n",
  "\n",
  "\n\n",
  "\r\n",
  " ",
  ": ",
  "<!-- timeline -->",
  "## Timeline",
  "- **2020-01-02** | ",
  "報價",
  "𠮷",
  "a",
  "(a.md)",
  "[",
  "]",
];
const noise = fc.array(fc.constantFrom(...MARKS), { maxLength: 30, size: "max" }).map((marks) => marks.join(""));
const word = fc.string({ unit: fc.constantFrom(..."ab報價のㄱ𠮷1-_"), minLength: 1 });
const day = fc.integer({ min: 10, max: 28 }).map((at) => `2024-03-${at}`);

describe("wikilinks", () => {
  test("a link is read back whole, and not from inside code", () => {
    const link = fc.record({ target: word, anchor: word, label: word, isEmbed: fc.boolean() });
    fc.assert(
      fc.property(link, fc.constantFrom("|", "\\|"), (given, bar) => {
        const text = `${given.isEmbed ? "!" : ""}[[${given.target}#${given.anchor}${bar}${given.label}]]`;
        expect(linksOf(`前${text}後`)).toEqual([{ ...given, start: 1, end: 1 + text.length }]);
        expect(linksOf(`\`${text}\`\n~~~~\n~~~\n${text}\n~~~~`)).toEqual([]);
      }),
      SEEDED,
    );
  });

  test("any text gives links whose offsets hold them", () => {
    fc.assert(
      fc.property(noise, (text) =>
        linksOf(text).every(({ start, end }) => /^!?\[[^\n]*[\])]$/.test(text.slice(start, end))),
      ),
      SEEDED,
    );
  });
});

describe("front matter", () => {
  test("what is written is read back, with either line end", () => {
    const value = fc.oneof(
      word,
      noise.map((text) => text.replace(/\s+/g, " ")),
      fc.boolean(),
      fc.array(word),
    );
    fc.assert(
      fc.property(fc.dictionary(word, value, { noNullPrototype: true }), noise, (properties, body) => {
        expect(splitFrontMatter(withFrontMatter(properties, body))).toMatchObject({ properties, body });
        expect(splitFrontMatter(withFrontMatter(properties, "").replaceAll("\n", "\r\n")).properties).toEqual(
          properties,
        );
      }),
      SEEDED,
    );
  });

  test("a broken line loses no text and no other property", () => {
    fc.assert(
      fc.property(noise, noise, (broken, body) => {
        const text = `---\nprivate: true\nx: ${broken.replace(/[\r\n]/g, "")}\n---\n${body}`;
        const parts = splitFrontMatter(text);
        expect([parts.head + parts.body, parts.properties.private]).toEqual([text, true]);
      }),
      SEEDED,
    );
  });
});

describe("tides", () => {
  test.each([
    "<!-- timeline -->",
    "<!--timeline-->\n## History",
    "--- timeline ---",
    "---\n\n## Timeline",
    "## Timeline",
  ])("the separator %j is recognised", (separator) => {
    const entries =
      "- **2020-01-02** | one\n  more\n- **2020-01-03** — two\n### 2020-01-04 — three\n- 2020年1月5日 | four\n";
    const tide = parseTide(`Now.\n\n---\n\nStill now.\n\n${separator}\n\n${entries}`);
    expect(tide.truth.trim()).toBe("Now.\n\n---\n\nStill now.");
    expect(tide.entries.map(({ date, text }) => `${date} ${text}`)).toEqual([
      "2020-01-02 one\n  more",
      "2020-01-03 two",
      "2020-01-04 three",
      "2020-01-05 four",
    ]);
  });

  test("a History of prose is no timeline", () => {
    expect(parseTide("Now.\n\n## History\n\nIt began long ago.\n").timeline).toBe("");
  });

  test("any text splits without loss", () => {
    fc.assert(
      fc.property(noise, (text) => {
        const { head, truth, timeline } = parseTide(text);
        expect(head + truth + timeline).toBe(text);
      }),
      SEEDED,
    );
  });

  test("whatever is written, each step adds one entry and keeps the others", () => {
    const step = fc.record({
      date: day,
      text: noise.map((text) => `x ${text.replaceAll("\r", "")}`),
      isTruth: fc.boolean(),
    });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 5 }), (steps) => {
        let page = "---\ntype: tide\n---\n# T\n";
        for (const [at, { date, text, isTruth }] of steps.entries()) {
          const next = withEntry(isTruth ? withTruth(page, text, date, "a") : page, { date, text });
          expect([keepsTimeline(page, next), parseTide(next).entries.length]).toEqual([true, at + 1]);
          if (isTruth)
            expect(currentTruth(parseTide(next))).toMatchObject({ asOf: date, truth: expect.stringMatching(/^x/) });
          page = next;
        }
      }),
      SEEDED,
    );
  });
});

test("a safe name is one valid part of a path, and stays as it is", () => {
  fc.assert(
    fc.property(fc.oneof(noise, fc.string({ unit: "grapheme", maxLength: 300, size: "max" })), (name) => {
      const safe = safeName(name);
      expect(safe).not.toMatch(/[/\\:*?"<>|\n]|^\.|[. ]$/);
      expect(Buffer.byteLength(safe)).toBeLessThan(250);
      expect(safeName(safe)).toBe(safe);
    }),
    SEEDED,
  );
});
