import { expect, it } from "vitest";
import { edited, textOf } from "./read.ts";

const run = (text) => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
const withParagraph = (part, runs) =>
  textOf("a.docx", edited("report-en.docx", { [part]: (xml) => xml.replace("<w:p>", `<w:p>${runs}</w:p><w:p>`) }));
const RUBY = `<w:r><w:ruby><w:rubyPr/><w:rt>${run("とうきょう")}</w:rt><w:rubyBase>${run("東京")}</w:rubyBase></w:ruby></w:r>`;

it.each([
  ["東京へ行く", RUBY + run("へ行く")],
  ["Signed 2024-03-01", `${run("Signed ")}<w:fldSimple w:instr="DATE">${run("2024-03-01")}</w:fldSimple>`],
  ["one\ntwo", "<w:r><w:t>one</w:t><w:cr/><w:t>two</w:t></w:r>"],
  ["10^-3", `${run("10")}<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>-3</w:t></w:r>`],
])("reads %j in the body", async (words, runs) => {
  expect((await withParagraph("word/document.xml", runs)).split("\n\n")).toContain(words);
});

it.each([
  ["2024/03/01", true],
  ["02-2345-6789", true],
  ["2024", true],
  ["- 3 -", false],
  ["3 / 12", false],
])("tells whether %s in a footer is more than a page number", async (words, isKept) => {
  expect((await withParagraph("word/footer1.xml", run(words))).includes(words)).toBe(isKept);
});
