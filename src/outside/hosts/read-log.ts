import { crc32 } from "node:zlib";
import { noMessages } from "../sources/conversation.ts";
import { isObject, objectOf, tryJson } from "../sources/json.ts";
import { jsonItems, leadingItems } from "../sources/json-items.ts";
import { lineBatches } from "../sources/lines.ts";
import type { SourceRecord } from "../sources/records.ts";
import type { ReadOptions, Source, SourceFile } from "../sources/source.ts";
import { Log, type LogFormat, type LogState } from "./log.ts";
import { rawLines } from "./raw-lines.ts";
import { titleBeside } from "./titles.ts";

interface Place {
  offset: number;
  /** Of all bytes before the offset, since forks and migrations rewrite logs. */
  checksum: number;
  state: LogState;
}

async function savedPlace(open: () => AsyncIterable<Buffer>, cursor: string | undefined): Promise<Place | undefined> {
  const saved = objectOf(tryJson(cursor ?? ""));
  if (typeof saved.offset !== "number" || !isObject(saved.state)) return undefined;
  let [left, checksum] = [saved.offset, 0];
  for await (const chunk of open()) {
    checksum = crc32(chunk.subarray(0, left), checksum);
    left -= chunk.length;
    if (left <= 0) break;
  }
  return left <= 0 && checksum === saved.checksum ? (saved as unknown as Place) : undefined;
}

/** Reads what a log gained since the cursor, and its last message again, which may have been unfinished. */
export async function* readLog(
  format: LogFormat,
  file: SourceFile,
  options: ReadOptions,
  open: () => AsyncIterable<Buffer>,
): AsyncIterable<SourceRecord> {
  const saved = await savedPlace(open, options.cursor);
  let place = saved ?? { offset: 0, checksum: 0, state: { count: 0 } };
  const log = new Log(format.name, { ...place.state });
  format.start?.(file, log);
  function* flush(): Iterable<SourceRecord> {
    yield* log.flush(titleBeside(file.path));
    yield { kind: "cursor", cursor: JSON.stringify(place) };
  }
  for await (const lines of rawLines(open(), place)) {
    for (const { bytes, offset, checksum } of lines) {
      const [state, { isWaiting }] = [{ ...log.state }, log.calls];
      const line = bytes && tryJson(bytes.toString());
      if (isObject(line)) format.take(line, log);
      else if (!bytes) log.skips.add("line over 64 MB");
      else if (bytes.length > 2 && bytes.at(-1) === 10) log.skips.add("damaged line");
      if (saved && log.lacksStart) return yield* readLog(format, file, { ...options, cursor: undefined }, open);
      if (log.state.count !== state.count && !isWaiting) place = { offset, checksum, state };
    }
    if (log.isFull) yield* flush();
  }
  format.finish?.(log);
  if (log.state.ignored) log.skips.add(`${log.state.ignored} (whole log)`);
  else if (log.state.count === 0) throw noMessages(format.label);
  yield* flush();
  yield* log.skips.flush();
}

/** Reads a log that its host keeps some other way than as a file of lines. It is always read whole. */
export async function* readLines(
  format: LogFormat,
  file: SourceFile,
  options: ReadOptions,
  lines: Iterable<string> | AsyncIterable<string>,
): AsyncIterable<SourceRecord> {
  async function* open(): AsyncIterable<Buffer> {
    for await (const line of lines) yield Buffer.from(`${line}\n`);
  }
  for await (const record of readLog(format, file, { ...options, cursor: undefined }, open))
    if (record.kind !== "cursor") yield record;
}

export function formatOf(formats: LogFormat[], head: string): LogFormat | undefined {
  const lines = head.split("\n", 12).map(tryJson).filter(isObject);
  return formats.find((format) => lines.some(format.recognises) || format.opening.test(head));
}

function formatOfArray(formats: LogFormat[], file: SourceFile): LogFormat | undefined {
  const head = file.headText();
  if (!/^\s*\[\s*\{/.test(head)) return undefined;
  const lines = leadingItems(head, 12).map((json) => JSON.stringify(tryJson(json)));
  return formatOf(formats, lines.join("\n") || head.replace(/^\s*\[|\s+/g, ""));
}

/** A log whose lines were saved as the items of one JSON array. */
export function logArraySource(formats: LogFormat[]): Source {
  return {
    name: "host log as an array",
    recognises: (file) => /^\.jsonl?$/.test(file.extension) && formatOfArray(formats, file) !== undefined,
    async *read(file, options) {
      async function* lines(): AsyncIterable<string> {
        for await (const { json } of jsonItems(file, options, (path) => path === "")) yield json.replaceAll("\n", " ");
      }
      yield* readLines(formatOfArray(formats, file)!, file, options, lines());
    },
  };
}

/** A log that was saved again as UTF-16, as PowerShell's `>` does, or with other line ends. */
export function resavedLogSource(formats: LogFormat[]): Source {
  const formatIn = (file: SourceFile): LogFormat | undefined =>
    file.extension === ".jsonl" && (file.head.subarray(0, 4).includes(0) || file.head.includes("}\r{"))
      ? formatOf(formats, file.headText().replaceAll("\r", "\n"))
      : undefined;
  return {
    name: "host log, saved again",
    recognises: (file) => formatIn(file) !== undefined,
    async *read(file, options) {
      async function* lines(): AsyncIterable<string> {
        for await (const batch of lineBatches(file, options)) yield* batch;
      }
      yield* readLines(formatIn(file)!, file, options, lines());
    },
  };
}

export function logSource(formats: LogFormat[]): Source {
  // Taken for a document, a log whose first line is cut or is a comment would be stored with all that its tools read.
  const formatIn = (file: SourceFile): LogFormat | undefined =>
    file.extension === ".jsonl" || /^\ufeff?\s*\{/.test(file.head.toString("utf8", 0, 16))
      ? formatOf(formats, file.head.toString())
      : undefined;
  return {
    name: "host log",
    recognises: (file) => formatIn(file) !== undefined,
    async *read(file, options) {
      const format = formatIn(file);
      if (format) yield* readLog(format, file, options, file.stream);
    },
  };
}
