import mammoth from "mammoth";
import type { SourceFile } from "../source.ts";
import type { Converted } from "./document.ts";
import { htmlToMarkdown } from "./html-markdown.ts";
import { blocks, plain } from "./markdown.ts";
import { Package } from "./package.ts";
import { findAll, type XmlElement } from "./xml.ts";

const STYLES = ["p[style-name='Title'] => h1:fresh", "comment-reference => sup"];
/** Such as `3`, `- 3 -` or `3 / 12`. */
const PAGE_NUMBER = /^[\s/–-]*(?:[1-9]\d{0,2}(?:\s*\/\s*[1-9]\d{0,2})?[\s–-]*)?$/;

/** mammoth drops elements that it does not know, so these get the names of ones that it reads as they should be. */
function readable(xml: string): string {
  return xml
    .replace(/(<\/?\w+:)(?:ruby|rubyBase|fldSimple)(?=[\s/>])/g, "$1smartTag")
    .replace(/(<\/?\w+:)cr(?=[\s/>])/g, "$1br");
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
  // On its own mammoth inflates without a limit. Its types leave out that it takes an opened archive, so it is pinned.
  const opened = {
    exists: (part: string) => archive.has(part),
    read: async (part: string) => readable(archive.text(part)),
  };
  const { value, messages } = await mammoth.convertToHtml({ file: opened } as unknown as { buffer: Buffer }, {
    styleMap: STYLES,
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  });
  const body = htmlToMarkdown(value.replace(/<a href="#(?:footnote|endnote|comment)-ref-\d+">↑<\/a>/g, "")).text;
  const margins = new Set(archive.related(main, "header", "footer").flatMap(paragraphs));
  const lostEquations = messages.some(({ message }) => message.includes("oMath"));
  return {
    text: blocks([body, ...[...margins].filter((line) => !PAGE_NUMBER.test(line)).map(plain)]),
    time: archive.saved(),
    warnings: lostEquations ? ["Equations were left out."] : [],
  };
}
