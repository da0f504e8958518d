import mammoth from "mammoth";
import type { SourceFile } from "../source.ts";
import type { Converted } from "./document.ts";
import { htmlToMarkdown } from "./html-markdown.ts";
import { blocks, plain } from "./markdown.ts";
import { Package } from "./package.ts";
import { findAll, type XmlElement } from "./xml.ts";

const STYLES = ["p[style-name='Title'] => h1:fresh", "comment-reference => sup"];
const PAGE_NUMBER = /^[\d\s/–-]*$/;

function paragraphs(part: XmlElement): string[] {
  return findAll(part, "p").map((paragraph) =>
    findAll(paragraph, "t", "tab")
      .map((run) => (run.name === "t" ? run.text : " "))
      .join("")
      .trim(),
  );
}

export async function convert(file: SourceFile): Promise<Converted> {
  // Opened here first, because mammoth inflates without a limit.
  const archive = await Package.open(file);
  const main = archive.relationships("").find((link) => link.type === "officeDocument")?.part ?? "";
  const { value, messages } = await mammoth.convertToHtml(
    { buffer: await file.bytes() },
    { styleMap: STYLES, convertImage: mammoth.images.imgElement(async () => ({ src: "" })) },
  );
  const body = htmlToMarkdown(value.replace(/<a href="#(?:footnote|endnote|comment)-ref-\d+">↑<\/a>/g, "")).text;
  const margins = new Set(archive.related(main, "header", "footer").flatMap(paragraphs));
  const lostEquations = messages.some(({ message }) => message.includes("oMath"));
  return {
    text: blocks([body, ...[...margins].filter((line) => !PAGE_NUMBER.test(line)).map(plain)]),
    time: archive.saved(),
    warnings: lostEquations ? ["Equations were left out."] : [],
  };
}
