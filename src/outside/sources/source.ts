import type { Readable } from "node:stream";
import type { SourceRecord } from "./records.ts";

/** A file on disk or inside an archive. */
export interface SourceFile {
  path: string;
  /** Lower case, with its dot; empty when there is none. */
  extension: string;
  size: number;
  /** The first 64 KB, for telling formats apart. */
  head: Buffer;
  /** The same, decoded. */
  headText(): string;
  /** Whole contents. Both refuse a file over `ReadOptions.maxBytes`; `stream` has no limit. */
  bytes(): Promise<Buffer>;
  text(): Promise<string>;
  stream(): Readable;
}

export interface ReadOptions {
  maxBytes: number;
  /** For times written without a zone. */
  timeZone: string;
  /** Settles dates such as 01/02/2026. */
  dateOrder?: "dmy" | "mdy" | "ymd";
  /** Overrides the detected text encoding. */
  encoding?: string;
  /** The last cursor that this file yielded and that was committed. */
  cursor?: string;
}

/** Reads one format and never writes. Bad input throws a `HaimaError` that names the cause. */
export interface Source {
  name: string;
  /** Cheap, and loads no library: it is asked about every file. */
  recognises(file: SourceFile): boolean;
  read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord>;
}
