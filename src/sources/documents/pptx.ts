import type { SourceFile } from "../source.ts";
import { type Converted, noText } from "./document.ts";
import { blocks, heading, plain, raised, table } from "./markdown.ts";
import { Package } from "./package.ts";
import { chartTables } from "./pptx-chart.ts";
import { find, findAll, type XmlElement } from "./xml.ts";

const TITLES = ["title", "ctrTitle"];
/** Placeholders that repeat on every slide. */
const FURNITURE = ["sldNum", "dt", "ftr", "hdr", "sldImg"];

function placeholder(shape: XmlElement): string {
  return find(shape, "ph")?.attributes.type ?? "";
}

function isRaised(run: XmlElement | undefined): boolean {
  return Number.parseFloat(find(run, "rPr")?.attributes.baseline ?? "") > 0;
}

function textOf(element: XmlElement): string {
  const lines = findAll(element, "p").map((paragraph) => {
    const runs = findAll(paragraph, "r", "fld", "br").map((run, at, all) => {
      const text = run.name === "br" ? "\n" : (find(run, "t")?.text ?? "");
      return isRaised(run) && !isRaised(all[at - 1]) ? raised(text) : text;
    });
    const level = Math.min(Math.max(Number(find(paragraph, "pPr")?.attributes.lvl) || 0, 0), 8);
    return runs.join("").trim() && "  ".repeat(level) + runs.join("").trim();
  });
  return lines.filter(Boolean).join("\n");
}

function shapesOf(element: XmlElement): XmlElement[] {
  // An alternative holds the same shape twice, for newer and older programs.
  return findAll(element, "sp", "tbl", "AlternateContent")
    .flatMap((shape) => (shape.name === "AlternateContent" ? shape.children.slice(0, 1).flatMap(shapesOf) : shape))
    .filter((shape) => !FURNITURE.includes(placeholder(shape)));
}

function shapeText(shape: XmlElement): string {
  if (shape.name !== "tbl") return plain(textOf(shape));
  return table(findAll(shape, "tr").map((row) => findAll(row, "tc").map(textOf)));
}

function chartText(chart: XmlElement): string {
  return blocks([plain(textOf(chart)), chartTables(chart)]);
}

function readSlide(archive: Package, part: string): { title: string; body: string } {
  const shapes = shapesOf(archive.xml(part));
  const title = shapes.find((shape) => TITLES.includes(placeholder(shape)));
  const notes = blocks(archive.related(part, "notesSlide").flatMap(shapesOf).map(shapeText));
  const body = blocks([
    ...shapes.filter((shape) => shape !== title).map(shapeText),
    ...archive.related(part, "diagramData").map((diagram) => plain(textOf(diagram))),
    ...archive.related(part, "chart").map(chartText),
    notes && `Notes: ${notes}`,
  ]);
  return { title: title ? textOf(title) : "", body };
}

export async function convert(file: SourceFile): Promise<Converted> {
  const archive = await Package.open(file);
  const { xml, partOf } = archive.main("presentation");
  // The list gives the order: moving a slide does not rename its part.
  const listed = xml.children.find((child) => child.name === "sldIdLst");
  const slides = [...new Set(findAll(listed, "sldId").map(partOf))].map((part) => readSlide(archive, part));
  if (!slides.some(({ title, body }) => title || body)) throw noText("No slide holds text.");
  const pages = slides.map(({ title, body }, index) =>
    blocks([`<!-- page ${index + 1} -->`, heading(1, title || `Slide ${index + 1}`), body]),
  );
  return { text: blocks(pages), time: archive.saved() };
}
