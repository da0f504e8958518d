import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { HaimaError } from "../model/errors.ts";
import { decode } from "./decode.ts";
import type { ReadOptions, SourceFile } from "./source.ts";

const HEAD_BYTES = 65_536;

// Synchronous, because a trip through the thread pool costs several times the read of a small file.
function readHead(path: string, size: number): Buffer {
  const head = Buffer.allocUnsafe(Math.min(size, HEAD_BYTES));
  const descriptor = openSync(path, "r");
  try {
    return head.subarray(0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

export function openFile(path: string, size: number, options: ReadOptions): SourceFile {
  const head = readHead(path, size);
  const whole = size <= HEAD_BYTES;
  let headText: string | undefined;
  const file: SourceFile = {
    path,
    extension: extname(path).toLowerCase(),
    size,
    head,
    headText: () =>
      (headText ??= decode(whole ? head : head.subarray(0, head.lastIndexOf("\n") + 1), options.encoding)),
    async bytes() {
      if (size > options.maxBytes) {
        throw new HaimaError(
          "FILE_TOO_LARGE",
          `The file is ${Math.ceil(size / 2 ** 20)} MB, over the limit of ${options.maxBytes / 2 ** 20} MB.`,
          "Split it, or raise `mine.max_mb`.",
        );
      }
      return whole ? head : readFile(path);
    },
    text: async () => (whole ? file.headText() : decode(await file.bytes(), options.encoding)),
    stream: () => createReadStream(path),
  };
  return file;
}
