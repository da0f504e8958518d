import { escapeUTF8 } from "entities";
import mammoth from "mammoth";
import type { SourceFile } from "../source.ts";
import type { Converted } from "./document.ts";
import { Numbering } from "./docx-numbering.ts";
import { figuresOf } from "./drawing.ts";
import { htmlToMarkdown, LABEL_MARKS } from "./html-markdown.ts";
import { blocks, plain } from "./markdown.ts";
import { Package } from "./package.ts";
import { findAll, parseXml, type XmlElement } from "./xml.ts";

const STYLES = ["p[style-name='Title'] => h1:fresh", "comment-reference => sup"];
/** Such as `3`, `- 3 -` or `3 / 12`. */
const PAGE_NUMBER = /^[\s/–-]*(?:[1-9]\d{0,2}(?:\s*\/\s*[1-9]\d{0,2})?[\s–-]*)?$/;

/** mammoth drops elements that it does not know, so these get the names of ones that it reads as they should be. */
function readable(xml: string): string {
  return xml
    .replace(/(<\/?\w+:)(?:ruby|rubyBase|fldSimple)(?=[\s/>])/g, "$1smartTag")
    .replace(/(<\/?\w+:)cr(?=[\s/>])/g, "$1br");
}

const PARAGRAPH_PROPERTIES = /<(\w+:)pPr>(?:(?!<\1pPr>).)*?<\/\1pPr>/gs;
/** Earlier settings under tracked changes, and the copy of a text box that mammoth does not read. */
const SHADOWS = /<(\w+:(?:pPrChange|Choice))\b[^<>]*(?<!\/)>.*?(?:<\/\1>|$)/gs;
const FIGURE = "\ufdd3";

/** Writes each numbered paragraph's label at its start, since mammoth knows only that a list is numbered. */
function numbered(xml: string, numbering: Numbering): string {
  return xml.replace(SHADOWS, "").replace(PARAGRAPH_PROPERTIES, (properties, w: string) => {
    const isCounted = /:(?:numPr|pStyle)\b/.test(properties) && !properties.includes(`<${w}del `);
    const label = isCounted ? numbering.next(parseXml(properties)) : undefined;
    if (label === undefined) return properties;
    return `${properties}<${w}r><${w}t>${LABEL_MARKS.join(escapeUTF8(label.trim()))}</${w}t></${w}r>`;
  });
}

/** Leaves a mark where each chart or diagram stands. */
function withFigureMarks(xml: string): string {
  return xml.replace(/<(\w+:)drawing>.*?(?:<\/\1drawing>|$)/gs, (drawing, w: string) => {
    const id = /<\w+:(?:chart|relIds)\b[^>]*? \w+:(?:id|dm)="([\w-]+)"/.exec(drawing)?.[1];
    return id ? `<${w}t>${FIGURE}${id}${FIGURE}</${w}t>${drawing}` : drawing;
  });
}

/** Each figure follows the paragraph or table that holds its mark, or else the whole text. */
function withFigures(body: string, figures: { id: string; text: string }[]): string {
  const left = new Map(figures.map(({ id, text }) => [id, text]));
  const parts = body.split("\n\n").flatMap((block) => {
    const pieces = block.split(FIGURE);
    const ids = pieces.filter((_, at) => at % 2 === 1);
    const texts = ids.map((id) => left.get(id));
    for (const id of ids) left.delete(id);
    return [pieces.filter((_, at) => at % 2 === 0).join(""), ...texts];
  });
  return blocks([...parts, ...left.values()]);
}

function paragraphs(part: XmlElement): string[] {
  return findAll(part, "p").map((paragraph) =>
    findAll(paragraph, "t", "tab", "br", "cr", "rt")
      .filter((run) => run.name !== "rt")
      .map((run) => (run.name === "t" ? run.text : " "))
      .join("")
      .trim(),
  );
}

export async function convert(file: SourceFile): Promise<Converted> {
  const archive = await Package.open(file);
  const main = archive.relationships("").find((link) => link.type === "officeDocument")?.part ?? "";
  const numbering = new Numbering(archive.related(main, "numbering")[0], archive.related(main, "styles")[0]);
  const prepared = (part: string): string =>
    part === main ? withFigureMarks(numbered(archive.text(part), numbering)) : archive.text(part);
  // On its own mammoth inflates without a limit. Its types leave out that it takes an opened archive, so it is pinned.
  const opened = {
    exists: (part: string) => archive.has(part),
    read: async (part: string) => readable(prepared(part)),
  };
  const { value, messages } = await mammoth.convertToHtml({ file: opened } as unknown as { buffer: Buffer }, {
    styleMap: STYLES,
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  });
  const html = value
    .replace(/<a href="#(?:footnote|endnote|comment)-ref-\d+">↑<\/a>/g, "")
    .replace(/<input type="checkbox"([^>]*)>/g, (_, rest: string) => (rest.includes("checked") ? "☑" : "☐"));
  const body = withFigures(htmlToMarkdown(html).text, figuresOf(archive, main));
  const margins = new Set(archive.related(main, "header", "footer").flatMap(paragraphs));
  const lostEquations = messages.some(({ message }) => message.includes("oMath"));
  return {
    text: blocks([body, ...[...margins].filter((line) => !PAGE_NUMBER.test(line)).map(plain)]),
    time: archive.saved(),
    warnings: [...(lostEquations ? ["Equations were left out."] : []), ...archive.unread()],
  };
}
