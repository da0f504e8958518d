import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";
import { SENTENCES } from "../../../src/base/locale/sentences.ts";
import { CATALOGUES } from "../../../src/base/locale/tables/catalogues.ts";

function keyOf(node) {
  if (ts.isStringLiteralLike(node)) return node.text;
  if (!ts.isTemplateExpression(node)) return undefined;
  return [node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join("{}");
}

function plainTexts(node) {
  if (node && ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse].flatMap(plainTexts);
  return node && ts.isStringLiteralLike(node) ? [node.text] : [];
}

function saidBy(node) {
  if (ts.isTaggedTemplateExpression(node)) return node.tag.text === "say" ? [keyOf(node.template)] : [];
  if (!ts.isCallExpression(node) && !ts.isNewExpression(node)) return [];
  const [first, second, third] = node.arguments ?? [];
  if (node.expression.text === "say") return plainTexts(first);
  if (node.expression.text === "HaimaError") return [second, third].flatMap(plainTexts);
  if (node.expression.text !== "counted" || !/^[a-z]/.test(second?.text ?? "")) return [];
  return [`{} ${third?.text ?? `${second.text}s`}`];
}

const [said, written] = [new Set(), new Set()];
for (const file of readdirSync("src", { recursive: true })) {
  if (!file.endsWith(".ts") || file.includes("locale")) continue;
  const visit = (node) => {
    written.add(keyOf(node));
    for (const key of saidBy(node)) if (key) said.add(key);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, readFileSync(`src/${file}`, "utf8"), ts.ScriptTarget.Latest));
}

test("each sentence that the source says has its Chinese", () => {
  expect(said.size).toBeGreaterThan(500);
  expect([...said].filter((key) => !(key in CATALOGUES["zh-Hant"]))).toEqual([]);
});

test("the catalogue holds no sentence that the source has lost", () => {
  expect(Object.keys(SENTENCES).filter((key) => !said.has(key) && !written.has(key))).toEqual([]);
});
