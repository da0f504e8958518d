import { HaimaError } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import { lineAt } from "../decode.ts";
import type { SourceFile } from "../source.ts";
import { type Converted, requireText } from "./document.ts";
import { JsonFault, outline } from "./json-outline.ts";
import { blocks, plain } from "./markdown.ts";

/** A log's damaged line, often its last, costs neither the other lines nor its own words. */
function byLine(text: string): Converted | undefined {
  const damaged: number[] = [];
  let whole = 0;
  const parts = text.split(/\r\n?|\n/).map((line, index) => {
    try {
      const part = outline(line, false);
      if (part) whole++;
      return part;
    } catch (error) {
      if (!(error instanceof JsonFault)) throw error;
      damaged.push(index + 1);
      return plain(line);
    }
  });
  if (whole === 0) return undefined;
  const warning = say`Lines that are not JSON were kept as text: ${damaged.length}, the first being line ${damaged[0]}.`;
  return { text: blocks(parts), warnings: [warning] };
}

export async function convert(file: SourceFile): Promise<Converted> {
  const text = await requireText(file).text();
  try {
    // Sections would drown the records of JSON Lines.
    return { text: outline(text, !/\}[ \t]*[\r\n]+\{/.test(text)) };
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error;
    const lines = [".jsonl", ".ndjson"].includes(file.extension) ? byLine(text) : undefined;
    if (lines) return lines;
    throw new HaimaError(
      "FILE_CORRUPT",
      say`Not valid JSON: ${error.message} on line ${lineAt(text, error.offset)}.`,
      "Correct that line, or rename the file to .txt to keep it as text.",
    );
  }
}
