import { say } from "../../../base/locale/say.ts";
import type { SourceFile } from "../source.ts";
import { type Converted, noText } from "./document.ts";
import { figuresOf, paragraphsIn, shapesOf, shapeText } from "./drawing.ts";
import { blocks, heading, plain } from "./markdown.ts";
import { Package } from "./package.ts";
import { find, findAll, type XmlElement } from "./xml.ts";

const TITLES = ["title", "ctrTitle"];
/** Placeholders that repeat on every slide. */
const FURNITURE = ["sldNum", "dt", "ftr", "hdr", "sldImg"];

function placeholder(shape: XmlElement): string {
  return find(shape, "ph")?.attributes.type ?? "";
}

function contentOf(slide: XmlElement): XmlElement[] {
  return shapesOf(slide).filter((shape) => !FURNITURE.includes(placeholder(shape)));
}

/** Older comments hold plain text, and newer ones a text body with their replies before it. */
function commentsOn(archive: Package, part: string, authors: Map<string | undefined, string | undefined>): string[] {
  const line = (kind: string, comment: XmlElement): string => {
    const own = comment.children.find(({ name }) => name === "txBody" || name === "text");
    const author = authors.get(comment.attributes.authorId);
    const text = own?.text.trim() || paragraphsIn(own);
    return text && plain(`${kind}${author ? ` by ${author}` : ""}: ${text}`);
  };
  return archive
    .related(part, "comments")
    .flatMap((list) => findAll(list, "cm"))
    .flatMap((comment) => [
      line("Comment", comment),
      ...findAll(comment, "reply").map((reply) => line("Reply", reply)),
    ]);
}

function readSlide(
  archive: Package,
  part: string,
  authors: Map<string | undefined, string | undefined>,
): { title: string; body: string } {
  const shapes = contentOf(archive.xml(part));
  const title = shapes.find((shape) => TITLES.includes(placeholder(shape)));
  const notes = blocks(archive.related(part, "notesSlide").flatMap(contentOf).map(shapeText));
  const body = blocks([
    ...shapes.filter((shape) => shape !== title).map(shapeText),
    ...figuresOf(archive, part).map(({ text }) => text),
    notes && `Notes: ${notes}`,
    ...commentsOn(archive, part, authors),
  ]);
  return { title: title ? paragraphsIn(title) : "", body };
}

export async function convert(file: SourceFile): Promise<Converted> {
  const archive = await Package.open(file);
  const { part: main, xml, partOf } = archive.main("presentation");
  const people = archive
    .related(main, "commentAuthors", "authors")
    .flatMap((list) => findAll(list, "cmAuthor", "author"));
  const authors = new Map(people.map(({ attributes }) => [attributes.id, attributes.name]));
  // The list gives the order: moving a slide does not rename its part.
  const listed = xml.children.find((child) => child.name === "sldIdLst");
  const slides = [...new Set(findAll(listed, "sldId").map(partOf))].map((part) => readSlide(archive, part, authors));
  if (!slides.some(({ title, body }) => title || body)) throw noText(say("No slide holds text."));
  const pages = slides.map(({ title, body }, index) =>
    blocks([`<!-- page ${index + 1} -->`, heading(1, title || `Slide ${index + 1}`), body]),
  );
  return { text: blocks(pages), time: archive.saved(), warnings: archive.unread() };
}
