import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { Readable } from "node:stream";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { decode, detectEncoding, encodingOf, isPlainUtf8, undamaged } from "./decode.ts";
import type { ReadOptions, SourceFile } from "./source.ts";

export const HEAD_BYTES = 65_536;

/** Where a file's bytes come from: the disk, memory or an archive. */
export interface Contents {
  size: number;
  /** The first `HEAD_BYTES`. */
  head: Buffer;
  read(): Promise<Buffer>;
  stream(): Readable;
}

// Synchronous, because a trip through the thread pool costs several times the read of a small file.
export function readHead(path: string, size: number): Buffer {
  const head = Buffer.allocUnsafe(Math.min(size, HEAD_BYTES));
  const descriptor = openSync(path, "r");
  try {
    return head.subarray(0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

/** A head may end inside a character, which would send a UTF-8 file to the detector. */
function withoutCutCharacter(head: Buffer): Buffer {
  const lastStart = head.findLastIndex((byte) => (byte & 0xc0) !== 0x80);
  const complete = head.subarray(0, lastStart);
  return isPlainUtf8(complete) ? complete : head;
}

function decodeHead(head: Buffer, named: string | undefined): string {
  const detected = detectEncoding(head);
  return detected ? decode(head, named ? encodingOf(head, named) : detected) : "";
}

/** `headText` is empty for a binary file. */
export function sourceFile(path: string, contents: Contents, options: ReadOptions): SourceFile {
  const { size, head } = contents;
  const whole = size <= HEAD_BYTES;
  let headText: string | undefined;
  const file: SourceFile = {
    path,
    extension: extname(path).toLowerCase(),
    size,
    head,
    headText: () => (headText ??= decodeHead(whole ? head : withoutCutCharacter(head), options.encoding)),
    async bytes() {
      if (size > options.maxBytes) {
        throw new HaimaError(
          "FILE_TOO_LARGE",
          say`The file is ${Math.ceil(size / 2 ** 20)} MB, over the limit of ${options.maxBytes / 2 ** 20} MB.`,
          "Split it, or raise `mine.max_mb`.",
        );
      }
      return whole ? head : contents.read();
    },
    async text() {
      const bytes = await file.bytes();
      const text = (whole && file.headText()) || decode(bytes, encodingOf(bytes, options.encoding));
      return options.encoding ? text : undamaged(text, bytes);
    },
    stream: contents.stream,
  };
  return file;
}

export function openFile(path: string, size: number, options: ReadOptions): SourceFile {
  const head = readHead(path, size);
  return sourceFile(
    path,
    { size, head, read: () => readFile(path), stream: () => createReadStream(path, { highWaterMark: 2 ** 19 }) },
    options,
  );
}

export function bufferFile(path: string, bytes: Buffer, options: ReadOptions): SourceFile {
  const head = bytes.subarray(0, HEAD_BYTES);
  const stream = (): Readable => Readable.from([bytes]);
  return sourceFile(path, { size: bytes.length, head, read: async () => bytes, stream }, options);
}
