import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import fc from "fast-check";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { entitiesOf } from "../../../src/base/text/entities.ts";
import { sonarOf } from "../../../src/base/text/sonar.ts";
import { folder } from "../../support/folders.ts";
import { LEGS } from "../../support/legs.ts";

const LINE = /^\[(\w+)\|([^|\n]+)\|([^|\n]+)\|"([^|"\n]*)"\|([\d.]+)\|([a-z+]*)\|([A-Z+]*)\]$/;
const TRADITIONAL =
  "陳志明在臺北辦公室跟張經理開會，決定把資料庫遷移到 PostgreSQL。林美玲很擔心索引重建太慢，建議先讀《高效能資料庫》。";
const SIMPLIFIED =
  "陈志明在台北办公室跟张经理开会，决定把资料库迁移到 PostgreSQL。林美玲很担心索引重建太慢，建议先读《高效能资料库》。";

const names = async (text) => (await entitiesOf(text)).map(({ name }) => name);
const lineOf = (text) => sonarOf({ id: "m1", text, title: null, importance: 0.5 });

describe("entities", () => {
  test("are the same in both scripts, and shown in the source's", async () => {
    expect(await names(TRADITIONAL)).toEqual([
      "陳志明",
      "臺北辦公室",
      "張經理",
      "PostgreSQL",
      "林美玲",
      "高效能資料庫",
    ]);
    const keys = async (text) => (await entitiesOf(text)).map(({ key }) => key);
    expect(await keys(SIMPLIFIED)).toEqual(await keys(TRADITIONAL));
  });

  test.each([
    ["Yesterday I met Ada Okafor on Monday. The team likes Ada Okafor's plan for iOS.", ["Ada Okafor", "iOS"]],
    ["田中さんは京都大学でカレンダーの話をした。", ["田中", "京都大学", "カレンダー"]],
    ["김민수 팀장이 한국대학교에서 지영님을 만났다.", ["김민수", "한국대학교", "지영"]],
    ["𠮷𠮷，王小明到了上海。", ["王小明", "上海"]],
  ])("%s", async (text, expected) => expect(await names(text)).toEqual(expected));
});

describe("a sonar line", () => {
  test("quotes verbatim, and reads Chinese and English cues alike", async () => {
    const [, , entities, , quote, , emotions, flags] = LINE.exec(await lineOf(TRADITIONAL));
    expect(TRADITIONAL).toContain(quote.replace("…", ""));
    expect(entities).toMatch(/陳志明|CZM/);
    expect([emotions, flags.split("+").sort()]).toEqual(["anx", ["DECISION", "TECHNICAL"]]);
    expect(await lineOf("I am worried, but we decided to go.")).toMatch(/\|anx\|DECISION\]$/);
    expect(await lineOf("我不擔心。I am not worried.")).toMatch(/\|\|\]$/);
  });

  test("has initials only for a name that its quote spells out, and where they are shorter", async () => {
    expect(await lineOf("陳志明負責驗收。")).toContain('|CZM|misc|"陳志明負責驗收"');
    expect(await lineOf("驗收由王芳來做。")).toContain("|王芳|");
  });

  test("grows with its source, and stays under a tenth of a long one", async () => {
    const report = (count) =>
      Array.from(
        { length: count },
        (_, at) => `Station Pier${at} logged a tide of ${at} feet beside the breakwater.`,
      ).join(" ");
    const [short, long] = [encode(await lineOf(report(80))).length, encode(await lineOf(report(3_000))).length];
    expect(short).toBeLessThan(encode(report(80)).length / 10);
    expect(long).toBeGreaterThan(short * 2);
  });

  test("keeps its seven fields whatever the text", async () => {
    const piece = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.constantFrom(...'|"[]\n《》𠮷陳。 A', "</haima>", "\u001b[2J"),
    );
    const property = fc.asyncProperty(fc.array(piece, { maxLength: 60 }), async (pieces) => {
      const line = await lineOf(pieces.join(""));
      expect(line).toMatch(LINE);
      expect(line).not.toMatch(/\p{Cc}|<\/haima/u);
      expect(line.isWellFormed()).toBe(true);
    });
    await fc.assert(property, { seed: 5, numRuns: 200 });
  });
});

test.each(LEGS)("on $name, an agent skims by sonar and fetches by its slug; a person exports it", async (leg) => {
  const memory = await (await leg.create()).open();
  const text = "The lighthouse lamp was replaced by Ingrid Solheim after the storm. ".repeat(30);
  await memory.remember({ text, project: "../coast", importance: 0.9 });
  await memory.remember({ text: "Buy milk." });
  const { results } = await memory.search({ query: "lighthouse", sonar: true });
  expect(results).toHaveLength(1);
  const [line, id, entities, , , weight] = LINE.exec(results[0].text);
  expect([entities, weight]).toEqual(["Ingrid Solheim", "0.9"]);
  expect((await memory.get({ id })).text).toBe(text);
  expect((await memory.get({ id, sonar: true })).text).toBe(line);
  const out = folder();
  const { files } = await memory.sonar({ out });
  expect(files.map(({ path }) => dirname(path))).toEqual([out, out]);
  expect(readFileSync(files[0].path, "utf8")).toBe(`${line}\n`);
  expect(basename(files[1].path)).toBe("global.clsc.md");
});
