import { say } from "../../../base/locale/say.ts";
import type { SourceFile } from "../source.ts";
import { type Converted, encrypted } from "./document.ts";
import { htmlToMarkdown } from "./html-markdown.ts";
import { blocks, heading, oneLine } from "./markdown.ts";
import { Package, resolve } from "./package.ts";
import { find, findAll, type XmlElement } from "./xml.ts";

const ENCRYPTION = "META-INF/encryption.xml";

/** Chapter titles from the table of contents, by the part that each begins. */
function contents(archive: Package, part: string | undefined): Map<string, string> {
  const titles = new Map<string, string>();
  const add = (parent: XmlElement): void => {
    for (const point of findAll(parent, "navPoint", "a")) {
      const chapter = resolve(part!, point.attributes.href ?? find(point, "content")?.attributes.src);
      if (!titles.has(chapter)) titles.set(chapter, (find(point, "text") ?? point).text);
      add(point);
    }
  };
  if (part && archive.has(part)) add(archive.xml(part));
  return titles;
}

export async function convert(file: SourceFile): Promise<Converted> {
  const archive = await Package.open(file);
  const root = find(archive.xml("META-INF/container.xml"), "rootfile")?.attributes["full-path"];
  if (!root) throw new Error("it names no contents");
  const book = archive.xml(root);
  const pages = findAll(book, "item").filter(({ attributes }) => !attributes["media-type"]?.startsWith("image/"));
  const parts = new Map(pages.map(({ attributes }) => [attributes.id, resolve(root, attributes.href)]));
  const chapters = new Set(findAll(book, "itemref").flatMap(({ attributes }) => parts.get(attributes.idref) ?? []));

  // Books without DRM list their obfuscated fonts there too.
  const locked = archive.has(ENCRYPTION) ? findAll(archive.xml(ENCRYPTION), "CipherReference") : [];
  if (locked.some(({ attributes }) => chapters.has(resolve("", attributes.URI)))) {
    throw encrypted(say("The book is protected by DRM."));
  }
  const listing = pages.find(({ attributes }) => attributes.properties === "nav" || attributes.href?.endsWith(".ncx"));
  const titles = contents(archive, parts.get(listing?.attributes.id));
  const texts = [...chapters].map((chapter) => {
    const { text } = htmlToMarkdown(archive.text(chapter));
    // Many books set their titles as styled paragraphs.
    return text && !/^#+ /m.test(text) ? blocks([heading(1, titles.get(chapter) ?? ""), text]) : text;
  });
  return {
    text: blocks(texts),
    title: oneLine(find(book, "title")?.text ?? "") || undefined,
  };
}
