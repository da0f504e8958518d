import type { SourceFile } from "../source.ts";
import { type Converted, encrypted, noText } from "./document.ts";
import { notesOf } from "./pdf-annotations.ts";
import { layOut } from "./pdf-layout.ts";
import { type Line, linesOf } from "./pdf-lines.ts";
import { readPdf } from "./pdf-process.ts";

const MAX_PAGES_NAMED = 10;

function blankPages(pages: Line[][]): string[] {
  const numbers = pages.flatMap((lines, index) => (lines.length === 0 ? index + 1 : []));
  const named = numbers.slice(0, MAX_PAGES_NAMED).join(", ") + (numbers.length > MAX_PAGES_NAMED ? ", …" : "");
  return numbers.length > 0 ? [`Pages with no text, blank or scanned: ${named}.`] : [];
}

export async function convert(file: SourceFile): Promise<Converted> {
  const pages: Line[][] = [];
  const notes: string[][] = [];
  const time = await readPdf(await file.bytes(), ({ items, annotations }) => {
    const lines = linesOf(items);
    pages.push(lines);
    notes.push(notesOf(annotations, lines));
  }).catch((error: Error) => {
    throw error.name === "PasswordException" ? encrypted("The PDF is protected by a password.") : error;
  });
  if (pages.every((lines) => lines.length === 0) && notes.flat().length === 0) {
    throw noText("The PDF has no text layer, so it is probably a scan.", "Run OCR on it, and mine the result.");
  }
  return { text: layOut(pages, notes), time, warnings: blankPages(pages) };
}
