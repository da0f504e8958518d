import { close, createReadStream, openSync, read, statSync } from "node:fs";
import { Readable } from "node:stream";
import type { Entry, RandomAccessReader, ZipFile } from "yauzl";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { decode } from "./decode.ts";

export const MAX_ENTRIES = 200_000;
/** Text deflates about 10 times and repetitive XML about 50; an archive built to fill memory, 1,000. */
export const MAX_EXPANSION = 200;
/** Below this, any expansion is harmless. */
const FREE_BYTES = 64 * 2 ** 20;
const MAX_UNZIPPED_IN_MEMORY = 512 * 2 ** 20;

export interface ZipEntry {
  /** With forward slashes. Never used as a path on disk. */
  name: string;
  size: number;
  time: number;
  stream(): Readable;
  bytes(): Promise<Buffer>;
}

export interface Zip {
  /** Files only, in the archive's order. */
  entries: ZipEntry[];
  close(): void;
}

export function expansionLimit(compressedBytes: number): number {
  return Math.max(FREE_BYTES, compressedBytes * MAX_EXPANSION);
}

export function archiveLimit(cause: string): HaimaError {
  return new HaimaError("ARCHIVE_LIMIT", cause, "If you trust it, unpack it and mine the folder.");
}

function corrupt(error: unknown): HaimaError {
  return new HaimaError(
    "FILE_CORRUPT",
    say`The zip archive is damaged: ${messageOf(error)}`,
    "Download or save it again.",
  );
}

async function* inflate(zip: ZipFile, entry: Entry): AsyncIterable<Buffer> {
  try {
    // yauzl fails an entry as soon as it outgrows its stated size, so limits on stated sizes hold for real ones.
    yield* await zip.openReadStreamPromise(entry);
  } catch (error) {
    throw corrupt(error);
  }
}

async function entriesOf(zip: ZipFile): Promise<ZipEntry[]> {
  if (zip.entryCount > MAX_ENTRIES) {
    throw archiveLimit(say`The archive has ${zip.entryCount} entries, over the limit of ${MAX_ENTRIES}.`);
  }
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry()) entries.push(entry);
  if (entries.some((entry) => entry.isEncrypted())) {
    throw new HaimaError("FILE_ENCRYPTED", "The archive needs a password.", "Unpack it and mine the folder.");
  }
  const size = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (size > expansionLimit(zip.fileSize)) {
    throw archiveLimit(
      say`The archive expands ${Math.round(size / zip.fileSize)} times, over the limit of ${MAX_EXPANSION}.`,
    );
  }
  // Names are often UTF-8 without saying so, or in the system's code page. Together they give detection enough text.
  const names = decode(Buffer.concat(entries.flatMap((entry) => [entry.fileNameRaw, Buffer.from("\n")]))).split("\n");
  return entries
    .map((entry, index) => ({
      name: ((names.length === entries.length + 1 && names[index]) || entry.fileNameRaw.toString()).replaceAll(
        "\\",
        "/",
      ),
      size: entry.uncompressedSize,
      time: entry.getLastModDate().getTime(),
      stream: () => Readable.from(inflate(zip, entry), { objectMode: false }),
      async bytes() {
        const chunks: Buffer[] = [];
        for await (const chunk of inflate(zip, entry)) chunks.push(chunk);
        return Buffer.concat(chunks);
      },
    }))
    .filter((entry) => !entry.name.endsWith("/"));
}

// yauzl's own file reader throws outside any handler when a stream is abandoned while a read is queued.
function diskReader(yauzl: typeof import("yauzl"), path: string): RandomAccessReader {
  const descriptor = openSync(path, "r");
  class Reader extends yauzl.RandomAccessReader {}
  return Object.assign(new Reader(), {
    _readStreamForRange: (start: number, end: number) => createReadStream(path, { start, end: end - 1 }),
    read: read.bind(null, descriptor),
    close: close.bind(null, descriptor),
  });
}

/** Opens an archive on disk or in memory. Entries are inflated only when read. */
export async function openZip(from: string | Buffer): Promise<Zip> {
  const { default: yauzl } = await import("yauzl");
  const options = { autoClose: false, decodeStrings: false };
  const reader = typeof from === "string" ? diskReader(yauzl, from) : from;
  let zip: ZipFile | undefined;
  try {
    zip = await (Buffer.isBuffer(reader)
      ? yauzl.fromBufferPromise(reader, options)
      : yauzl.fromRandomAccessReaderPromise(reader, statSync(from).size, options));
    return { entries: await entriesOf(zip), close: zip.close.bind(zip) };
  } catch (error) {
    if (zip) zip.close();
    else if (!Buffer.isBuffer(reader)) reader.close(() => {});
    throw error instanceof HaimaError ? error : corrupt(error);
  }
}

/** The wanted entries of a small archive, such as an office document, by name. */
export async function unzipAll(
  bytes: Buffer,
  wanted: (name: string) => boolean = () => true,
): Promise<Map<string, Buffer>> {
  const entries = (await openZip(bytes)).entries.filter((entry) => wanted(entry.name));
  if (entries.reduce((sum, entry) => sum + entry.size, 0) > MAX_UNZIPPED_IN_MEMORY) {
    throw archiveLimit(say`The file expands to more than ${MAX_UNZIPPED_IN_MEMORY / 2 ** 20} MB.`);
  }
  const files = new Map<string, Buffer>();
  for (const entry of entries) files.set(entry.name, await entry.bytes());
  return files;
}
