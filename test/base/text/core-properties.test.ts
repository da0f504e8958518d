import fc from "fast-check";
import { countTokens as realTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, it } from "vitest";
import { normalise, scanTerms, sieveFor, termsOf } from "../../../src/base/text/analyser.ts";
import { holds, parseCondition, sequenceOf } from "../../../src/base/text/condition.ts";
import { fold } from "../../../src/base/text/fold.ts";
import { highlights } from "../../../src/base/text/highlight.ts";
import { cutMarkdown, cutMessage, cutPlain, PASSAGE_LENGTH } from "../../../src/base/text/passages.ts";
import { parseQuery } from "../../../src/base/text/query.ts";
import { countTokens, fitTokens } from "../../../src/base/text/tokens.ts";

const PIECES = [
  "快取",
  "延遲",
  "发",
  "𠮷",
  "会議",
  "배포",
  "ｶﾞ",
  "ﬁ",
  "é",
  "e\u0301",
  "🦀",
  "Redis",
  "max_retries",
  "v3.1",
  "C++",
  "42",
  " ",
  "\n",
  "\r\n",
  "\n\n",
  "。",
  "，",
  ". ",
  "\n# ",
  "\n```\n",
  "\n```md\n",
  "|",
  "\n|--|--|\n",
  '"',
  "(",
  ")",
  " AND ",
  " OR ",
  " NOT ",
  "\0",
];
const textOf = (maxLength) =>
  fc.array(fc.constantFrom(...PIECES), { maxLength, size: "max" }).map((pieces) => pieces.join(""));
const anyText = fc.oneof(textOf(30), fc.string({ unit: "binary" }));
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 300 });

describe("the analyser", () => {
  it("gives terms inside the text, whatever its normal form", () => {
    check(anyText, (text) => {
      const normalised = normalise(text);
      scanTerms(normalised, (term, _kind, start, end) => {
        expect(term >= 0 && term < 2 ** 31 && start < end && end <= normalised.length).toBe(true);
      });
      expect(termsOf(text.normalize("NFD"))).toEqual(termsOf(text));
    });
  });

  it("loses none of a query's terms, their places or their sentences to the sieve", () => {
    check(textOf(60), textOf(4), (text, asked) => {
      const { terms } = parseQuery(asked);
      const seen = (sieve) => {
        const visits = [];
        scanTerms(normalise(text), (...visit) => visits.push(visit), sieve);
        return visits.filter(([term]) => terms.some((wanted) => wanted.term === term));
      };
      expect(seen(sieveFor(terms))).toEqual(seen(undefined));
    });
  });

  it("finds every stretch of Chinese inside its sentence, in either script", () => {
    const han = fc.array(fc.constantFrom(..."記憶體發髮後裡著𠮷台臺"), { minLength: 1, maxLength: 12 });
    check(han, fc.nat(), fc.nat(), (chars, from, length) => {
      const part = chars
        .slice(from % chars.length)
        .slice(0, 1 + (length % 4))
        .join("");
      expect(termsOf(chars.join(""))).toEqual(expect.arrayContaining(termsOf(fold(part))));
    });
  });
});

describe("passages", () => {
  it.each([cutPlain, cutMarkdown, cutMessage])("cover the text, fit the limit and split no character (%#)", (cut) => {
    check(textOf(1_500), (text) => {
      const pieces = cut(text).map(({ start, end }) => text.slice(start, end));
      expect(pieces.join("")).toBe(text);
      expect(pieces.every((piece) => piece.length > 0 && piece.length <= PASSAGE_LENGTH && piece.isWellFormed())).toBe(
        true,
      );
    });
  });

  it("end at a sentence where there is one, and between characters where there is none", () => {
    const sentences = `${"𠮷田先生說了一句很長的話，".repeat(5)}然後停下。`.repeat(400);
    expect(cutPlain(sentences).every(({ end }) => sentences[end - 1] === "。")).toBe(true);
    const unbroken = `a${"𠮷".repeat(15_000)}`;
    expect(cutPlain(unbroken).every(({ start, end }) => unbroken.slice(start, end).isWellFormed())).toBe(true);
  });
});

describe("the query parser", () => {
  it("accepts anything, and highlights ordered ranges of the text", () => {
    check(anyText, anyText, (query, text) => {
      const bounds = highlights(text, parseQuery(query)).flat();
      expect(bounds).toEqual(bounds.toSorted((a, b) => a - b));
      expect(bounds.every((bound) => bound <= text.length)).toBe(true);
    });
  });

  it("agrees with boolean logic", () => {
    const WORDS = ["red", "blue", "快取", "v3.1"];
    const { tree } = fc.letrec((tie) => ({
      tree: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom(...WORDS),
        fc.tuple(tie("tree"), fc.constantFrom("AND", "OR", "AND NOT"), tie("tree")),
      ),
    }));
    const write = (node) =>
      typeof node === "string" ? `"${node}"` : `(${write(node[0])} ${node[1]} ${write(node[2])})`;
    const truth = (node, held) => {
      if (typeof node === "string") return held.includes(node);
      const [left, right] = [truth(node[0], held), truth(node[2], held)];
      return { AND: left && right, OR: left || right, "AND NOT": left && !right }[node[1]];
    };
    check(tree, fc.subarray(WORDS), (node, held) => {
      expect(holds(parseCondition(write(node)), sequenceOf(held.join(", ")))).toBe(truth(node, held));
    });
  });
});

describe("token budgets", () => {
  it("keep a well-formed start that fits", () => {
    check(textOf(60), fc.nat(50), (text, budget) => {
      const kept = fitTokens(text, budget);
      expect(text.startsWith(kept) && kept.isWellFormed() && countTokens(kept) <= budget).toBe(true);
    });
  });

  it.each([
    "上週五我們把快取改成 Redis，延遲降了一半，但是記憶體用量變高，所以下週要重新評估伺服器的規格。",
    "我们决定把数据库迁移到新的机房，预计周三凌晨完成，期间服务只读。",
    "明日の会議は中止になりました。資料は来週の月曜日までに共有フォルダへアップロードしてください。",
    "배포를 다음 주로 미뤘습니다. 결제 모듈에서 오류가 발견되어 원인을 먼저 확인해야 합니다.",
    "We moved the cache to Redis on Friday, which halved the latency but doubled the memory we use.",
    "export function retry(max_retries = 3) {\n  return fetch(`/v1/items/3f786850e387`).catch(() => null);\n}",
  ])("estimate %j at or somewhat above o200k", (text) => {
    expect(countTokens(text) / realTokens(text)).toBeGreaterThanOrEqual(1);
    expect(countTokens(text) / realTokens(text)).toBeLessThan(1.7);
  });
});
