import { expect, it } from "vitest";
import { edited, textOf } from "./read.ts";

function data(name, values, format = undefined) {
  const points = values.map((value, at) => (value === null ? "" : `<c:pt idx="${at}"><c:v>${value}</c:v></c:pt>`));
  return `<c:${name}>${format ? `<c:formatCode>${format}</c:formatCode>` : ""}${points.join("")}</c:${name}>`;
}

function chart(...parts) {
  const link = '<Relationship Id="c" Type="relationships/chart" Target="../charts/chart1.xml"/></Relationships>';
  const edits = {
    "ppt/slides/_rels/slide1.xml.rels": (xml) => xml.replace("</Relationships>", link),
    "ppt/charts/chart1.xml": () => `<c:chart><c:ser>${data("tx", ["Tea"])}${parts.join("")}</c:ser></c:chart>`,
  };
  return textOf("a.pptx", edited("slides-en.pptx", edits));
}

it("keeps a chart's values under their categories past a gap", async () => {
  const text = await chart(data("cat", ["Q1", "007", "Q3"]), data("val", [null, 30, 40], "General"));
  expect(text).toContain("|  | Q1 | 007 | Q3 |\n| --- | --- | --- | --- |\n| Tea |  | 30 | 40 |");
});

it("reads a chart's dates and percentages", async () => {
  const text = await chart(data("cat", ["45292.0"], "m/d/yyyy"), data("val", [0.1], "0%"));
  expect(text).toContain("|  | 2024-01-01 |\n| --- | --- |\n| Tea | 10% |");
});

it("reads a scatter chart", async () => {
  const text = await chart(data("xVal", [11, 33]), data("yVal", [22, 44]));
  expect(text).toContain("| Tea x | 11 | 33 |\n| --- | --- | --- |\n| Tea y | 22 | 44 |");
});

it("keeps raised digits off the figure before them", async () => {
  const run = (text, baseline) => `<a:r><a:rPr baseline="${baseline}"/><a:t>${text}</a:t></a:r>`;
  const runs = [run("120", 0), run("1", 30000), run(" at 10", 0), run("-", 30000), run("3", 30000)].join("");
  const edits = { "ppt/slides/slide1.xml": (xml) => xml.replace("</a:p>", `</a:p><a:p>${runs}</a:p>`) };
  expect(await textOf("a.pptx", edited("slides-en.pptx", edits))).toContain("120^1 at 10^-3");
});
