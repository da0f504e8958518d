import { say } from "../../../base/locale/say.ts";
import type { SourceFile } from "../source.ts";
import type { Converted } from "./document.ts";
import { figuresOf, shapesOf, shapeText } from "./drawing.ts";
import { blocks, checkCells, heading, plain, type Row, sheet } from "./markdown.ts";
import { Package } from "./package.ts";
import { type Stretch, withOneHeader } from "./xlsx-header.ts";
import { type NumberFormat, numberFormats } from "./xlsx-numbers.ts";
import { find, findAll, parseXml, type XmlElement } from "./xml.ts";

interface Workbook {
  strings: string[];
  formats: NumberFormat[];
  /** Formulas that the program which wrote the file never calculated. */
  uncalculated: number;
}

function stringOf(element: XmlElement): string {
  // `rPh` holds the reading that Japanese Excel records as text is typed.
  return findAll(element, "t", "rPh")
    .map((run) => (run.name === "t" ? run.text : ""))
    .join("")
    .replace(/_x([0-9A-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

function cellText(cell: XmlElement, book: Workbook): string {
  const { t: type = "n", s: style = "0" } = cell.attributes;
  if (type === "inlineStr") return stringOf(cell);
  const value = find(cell, "v")?.text ?? "";
  if (value === "") {
    const formula = type === "str" ? undefined : find(cell, "f")?.text;
    if (formula) book.uncalculated++;
    return formula ? `=${formula}` : "";
  }
  if (type === "b") return value === "1" || value === "true" ? "TRUE" : "FALSE";
  if (type === "n") return book.formats[Number(style)]?.(value) ?? value;
  if (type === "d") return value.replace(/T00:00:00[.0]*Z?$/, "").replace("T", " ");
  if (type !== "s") return value;
  const shared = book.strings[Number(value)];
  if (shared === undefined) throw new Error(`the text of cell ${cell.attributes.r} is missing`);
  return shared;
}

function position(reference: string | undefined): { row: number; column: number } | undefined {
  const [, letters, digits] = /^([A-Z]{1,3})(\d+)$/.exec(reference ?? "") ?? [];
  if (!letters) return undefined;
  const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
  return { row: Number(digits), column };
}

function readRows(xml: string, book: Workbook): Row[] {
  const rows = new Map<number, Row>();
  let size = 0;
  let number = 0;
  const rest = parseXml(xml, (element) => {
    if (element.name !== "row") return false;
    const row: Row = [];
    let column = -1;
    for (const cell of element.children) {
      column = position(cell.attributes.r)?.column ?? column + 1;
      const text = cellText(cell, book);
      if (text) row[column] = text;
    }
    size += row.length;
    checkCells(size);
    number = Math.max(number + 1, Number(element.attributes.r) || 0);
    if (row.length > 0) rows.set(number, row);
    return true;
  });
  const stretches = new Map<Row, Stretch[]>();
  for (const merge of findAll(rest, "mergeCell")) {
    const [first, last] = (merge.attributes.ref ?? "").split(":").map(position);
    const text = first && rows.get(first.row)?.[first.column];
    if (!text || !last) continue;
    if (last.column > first.column) {
      const row = rows.get(first.row)!;
      if (!stretches.has(row)) stretches.set(row, []);
      stretches.get(row)!.push({ first: first.column, last: last.column });
    }
    // A cell merged down its column speaks for each of those rows.
    for (let at = first.row + 1; at <= Math.min(last.row, number); at++) {
      const row = rows.get(at);
      size += row ? text.length : 1;
      checkCells(size);
      if (row) row[first.column] ??= text;
    }
  }
  return withOneHeader([...rows.values()], stretches);
}

function sharedStrings(archive: Package, workbook: string): string[] {
  const strings: string[] = [];
  const part = archive.relationships(workbook).find((link) => link.type === "sharedStrings")?.part;
  if (part && archive.has(part)) {
    parseXml(archive.text(part), (element) => element.name === "si" && strings.push(stringOf(element)) > 0);
  }
  return strings;
}

/** The text boxes, diagrams and charts that float above a sheet's cells. */
function drawnOn(archive: Package, sheetPart: string): string[] {
  return archive
    .relationships(sheetPart)
    .filter(({ type, part }) => type === "drawing" && archive.has(part))
    .flatMap(({ part }) => [
      ...shapesOf(archive.xml(part)).map(shapeText),
      ...figuresOf(archive, part).map(({ text }) => text),
    ]);
}

export async function convert(file: SourceFile): Promise<Converted> {
  const archive = await Package.open(file);
  const { part, xml, partOf } = archive.main("workbook");
  const from1904 = ["1", "true"].includes(find(xml, "workbookPr")?.attributes.date1904 ?? "");
  const book: Workbook = {
    strings: sharedStrings(archive, part),
    formats: numberFormats(archive.related(part, "styles")[0], from1904),
    uncalculated: 0,
  };
  const names = new Map(findAll(xml, "sheet").map((listed) => [partOf(listed), listed.attributes.name ?? ""]));
  const sheets = [...names].map(([sheetPart, name]) => {
    const comments = archive
      .related(sheetPart, "comments")
      .flatMap((list) => findAll(list, "comment"))
      .map((comment) => plain(`Comment on ${comment.attributes.ref}: ${stringOf(comment)}`));
    const body = blocks([sheet(readRows(archive.text(sheetPart), book)), ...drawnOn(archive, sheetPart), ...comments]);
    return body && blocks([heading(1, name), body]);
  });
  const warning = say`Formulas with no saved result were kept as written: ${book.uncalculated}.`;
  return {
    text: blocks(sheets),
    time: archive.saved(),
    warnings: [...(book.uncalculated > 0 ? [warning] : []), ...archive.unread()],
  };
}
