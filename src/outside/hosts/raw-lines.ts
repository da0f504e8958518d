import { crc32 } from "node:zlib";
import { CUT } from "../sources/shell.ts";

const MB = 2 ** 20;
/** A longer line holds a tool's result or a picture. Only the ends of its long strings are kept. */
const LONGEST_WHOLE = 16 * MB;
const LONGEST_SHORTENED = 64 * MB;
const STRING_START = MB;
const STRING_END = MB / 16;
const [NEWLINE, QUOTE, BACKSLASH, U] = [0x0a, 0x22, 0x5c, 0x75];

export interface RawLine {
  /** Absent for a line that is too long even when shortened. */
  bytes: Buffer | undefined;
  offset: number;
  /** Of all bytes before the offset. */
  checksum: number;
}

/** Takes a line of JSON in pieces, and leaves out the middle of each very long string. */
class Shortener {
  #kept: Buffer[] = [];
  #size = 0;
  /** Of the string under way, or -1 outside one. */
  #length = -1;
  /** How many bytes of an escape are still to come. -1 right after its backslash. */
  #escape = 0;
  /** The latest bytes of a string that is being left out. */
  #end: Buffer | undefined;

  push(piece: Buffer): void {
    let from = 0;
    for (let at = 0; at < piece.length; at++) {
      const byte = piece[at]!;
      if (this.#escape !== 0) this.#escape = this.#escape > 0 ? this.#escape - 1 : byte === U ? 4 : 0;
      else if (byte === QUOTE) {
        if (this.#end) {
          const end = Buffer.concat([this.#end, piece.subarray(from, at)]).subarray(-STRING_END);
          // Neither a space nor a line break is the middle of an escape or a character.
          this.#keep(Buffer.from(` ${CUT}`), end.subarray(end.toString("latin1").search(/(?<=[^\\])\\n| /) >>> 0));
          [from, this.#end] = [at, undefined];
        }
        this.#length = this.#length < 0 ? 0 : -1;
      } else if (this.#length >= 0) {
        if (++this.#length > STRING_START && !this.#end && (byte & 0xc0) !== 0x80) {
          this.#keep(piece.subarray(from, at));
          [from, this.#end] = [at, Buffer.alloc(0)];
        }
        if (byte === BACKSLASH) this.#escape = -1;
      }
    }
    if (this.#end) this.#end = Buffer.concat([this.#end, piece.subarray(from)]).subarray(-STRING_END);
    else this.#keep(piece.subarray(from));
  }

  finish(): Buffer | undefined {
    return this.#size > LONGEST_SHORTENED ? undefined : Buffer.concat(this.#kept);
  }

  #keep(...pieces: Buffer[]): void {
    for (const piece of pieces) this.#size += piece.length;
    if (this.#size > LONGEST_SHORTENED) this.#kept = [];
    else this.#kept.push(...pieces);
  }
}

/** A log's lines from an offset on, a batch at a time. However long one is, it costs bounded memory. */
export async function* rawLines(chunks: AsyncIterable<Buffer>, from: Omit<RawLine, "bytes">): AsyncIterable<RawLine[]> {
  let { offset, checksum } = from;
  let start = { offset, checksum };
  let toSkip = offset;
  let pieces: Buffer[] = [];
  let shortener: Shortener | undefined;
  const finish = (): RawLine => {
    const bytes = shortener ? shortener.finish() : pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
    const line = { ...start, bytes };
    [start, pieces, shortener] = [{ offset, checksum }, [], undefined];
    return line;
  };
  for await (const chunk of chunks) {
    const lines: RawLine[] = [];
    for (let at = toSkip; at < chunk.length; ) {
      const piece = chunk.subarray(at, chunk.indexOf(NEWLINE, at) + 1 || chunk.length);
      at += piece.length;
      offset += piece.length;
      checksum = crc32(piece, checksum);
      pieces.push(piece);
      if (offset - start.offset > LONGEST_WHOLE) shortener ??= new Shortener();
      if (shortener) for (const waiting of pieces.splice(0)) shortener.push(waiting);
      if (piece.at(-1) === NEWLINE) lines.push(finish());
    }
    toSkip = Math.max(0, toSkip - chunk.length);
    yield lines;
  }
  if (offset > start.offset) yield [finish()];
}
