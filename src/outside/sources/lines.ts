import { damaged, decoderFor, encodingOf } from "./decode.ts";
import type { ReadOptions, SourceFile } from "./source.ts";

const WHOLE_BYTES = 2 ** 23;

/** A file's text in pieces, with no limit on its size. */
export async function* textPieces(file: SourceFile, options: ReadOptions): AsyncIterable<string> {
  if (file.size <= Math.min(WHOLE_BYTES, options.maxBytes)) return yield await file.text();
  // A cut at an ASCII byte splits no UTF-8 character.
  const sample = file.head.subarray(0, file.head.findLastIndex((byte) => byte < 0x80) + 1);
  const encoding = encodingOf(sample, options.encoding);
  const decoder = decoderFor(encoding);
  let offset = 0;
  for await (const chunk of file.stream() as AsyncIterable<Buffer>) {
    const text = decoder.write(chunk);
    // Exports do hold U+FFFD as text. One at a chunk's very start began in the chunk before.
    const isOwn = (): boolean => encoding === "utf-8" && chunk.includes("\uFFFD");
    if (!options.encoding && text.includes("\uFFFD", 1) && !isOwn()) throw damaged(`The part after byte ${offset}`);
    offset += chunk.length;
    yield text;
  }
  yield decoder.end() ?? "";
}

/** A file's lines without their endings, a batch at a time because awaiting each line is slow. */
export async function* lineBatches(file: SourceFile, options: ReadOptions): AsyncIterable<string[]> {
  let rest = "";
  for await (const piece of textPieces(file, options)) {
    const end = piece.lastIndexOf("\n") + 1;
    if (end > 0) {
      yield (rest + piece.slice(0, end)).split(/\r\n?|\n/).slice(0, -1);
      rest = "";
    }
    rest += piece.slice(end);
  }
  if (rest) yield rest.split("\r");
}
