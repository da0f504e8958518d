import { chartTables } from "./chart.ts";
import { blocks, plain, raised, table } from "./markdown.ts";
import type { Package, Relationship } from "./package.ts";
import { find, findAll, type XmlElement } from "./xml.ts";

/** Shapes, charts and diagrams, which Word, Excel and PowerPoint all write the same way. */

function isRaised(run: XmlElement | undefined): boolean {
  return Number.parseFloat(find(run, "rPr")?.attributes.baseline ?? "") > 0;
}

export function paragraphsIn(element: XmlElement | undefined): string {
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

export function shapesOf(element: XmlElement): XmlElement[] {
  // An alternative holds the same shape twice, for newer and older programs.
  return findAll(element, "sp", "tbl", "AlternateContent").flatMap((shape) =>
    shape.name === "AlternateContent" ? shape.children.slice(0, 1).flatMap(shapesOf) : shape,
  );
}

export function shapeText(shape: XmlElement): string {
  if (shape.name !== "tbl") return plain(paragraphsIn(shape));
  return table(findAll(shape, "tr").map((row) => findAll(row, "tc").map(paragraphsIn)));
}

/** The diagrams and then the charts that a part refers to, each with the id of its relationship. */
export function figuresOf(archive: Package, part: string): { id: string; text: string }[] {
  const links = (type: string): Relationship[] =>
    archive.relationships(part).filter((link) => link.type === type && archive.has(link.part));
  return [...links("diagramData"), ...links("chart")].map(({ id, type, part }) => {
    const figure = archive.xml(part);
    return { id, text: blocks([plain(paragraphsIn(figure)), type === "chart" ? chartTables(figure) : ""]) };
  });
}
