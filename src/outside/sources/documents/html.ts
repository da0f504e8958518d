import { isAscii } from "node:buffer";
import sniffEncoding from "html-encoding-sniffer";
import { decode, isPlainUtf8, undamaged } from "../decode.ts";
import type { ReadOptions, SourceFile } from "../source.ts";
import { type Converted, requireText } from "./document.ts";
import { htmlToMarkdown } from "./html-markdown.ts";

export async function convert(file: SourceFile, options: ReadOptions): Promise<Converted> {
  const bytes = await requireText(file).bytes();
  // Saving a page again leaves its declaration behind, so one that the bytes contradict is ignored.
  const declared = sniffEncoding(bytes, { defaultEncoding: "UTF-8" });
  const trusted = declared !== "UTF-8" && !options.encoding && (isAscii(bytes) || !isPlainUtf8(bytes));
  return htmlToMarkdown(trusted ? undamaged(decode(bytes, declared), bytes) : await file.text());
}
