import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type getDocumentProxy, getResolvedPDFJS } from "unpdf";
import type { SourceFile } from "../source.ts";
import { type Converted, encrypted, noText } from "./document.ts";
import { layOut } from "./pdf-layout.ts";
import { type Line, linesOf } from "./pdf-lines.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

const MAX_PAGES_NAMED = 10;

/** Without these tables, text in a CJK font that the PDF does not embed comes out empty, with no error. */
function cmapFolder(): string {
  const packageFolder = (name: string): string =>
    dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
  // The build copies them from pdfjs-dist, which only a checkout has.
  const built = join(packageFolder("haima"), "dist", "cmaps");
  return `${existsSync(built) ? built : join(packageFolder("pdfjs-dist"), "cmaps")}/`;
}

async function readPages(pdf: Pdf): Promise<Line[][]> {
  const pages: Line[][] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    pages.push(linesOf(items.filter((item) => "str" in item)));
    page.cleanup();
  }
  return pages;
}

async function savedAt(pdf: Pdf): Promise<number | undefined> {
  const info: { ModDate?: string; CreationDate?: string } = (await pdf.getMetadata()).info;
  const { PDFDateString } = await getResolvedPDFJS();
  return PDFDateString.toDateObject(info.ModDate ?? info.CreationDate ?? "")?.getTime();
}

function blankPages(pages: Line[][]): string[] {
  const numbers = pages.flatMap((lines, index) => (lines.length === 0 ? index + 1 : []));
  const named = numbers.slice(0, MAX_PAGES_NAMED).join(", ") + (numbers.length > MAX_PAGES_NAMED ? ", …" : "");
  return numbers.length > 0 ? [`Pages with no text, blank or scanned: ${named}.`] : [];
}

export async function convert(file: SourceFile): Promise<Converted> {
  const { getDocument } = await getResolvedPDFJS();
  const task = getDocument({
    data: new Uint8Array(await file.bytes()),
    cMapUrl: cmapFolder(),
    cMapPacked: true,
    isEvalSupported: false,
    useSystemFonts: true,
    verbosity: 0,
  });
  try {
    const pdf = await task.promise;
    const pages = await readPages(pdf);
    if (pages.every((lines) => lines.length === 0)) {
      throw noText("The PDF has no text layer, so it is probably a scan.", "Run OCR on it, and mine the result.");
    }
    return { text: layOut(pages), time: await savedAt(pdf), warnings: blankPages(pages) };
  } catch (error) {
    const locked = error instanceof Error && error.name === "PasswordException";
    throw locked ? encrypted("The PDF is protected by a password.") : error;
  } finally {
    await task.destroy();
  }
}
