import { crc32 } from "node:zlib";
import { HaimaError } from "../../base/errors.ts";
import { isOwnPrompt } from "../providers/own-prompt.ts";
import { Gatherer, noMessages, Skips } from "../sources/conversation.ts";
import { withoutInjected } from "../sources/injected.ts";
import { isObject, type JsonObject, objectOf, tryJson } from "../sources/json.ts";
import type { MessageRecord, SourceRecord } from "../sources/records.ts";
import type { ReadOptions, Source, SourceFile } from "../sources/source.ts";
import { partsOf, planKey } from "../sources/typed.ts";
import { type CallState, Calls } from "./calls.ts";

const MAX_LINE_BYTES = 256 * 2 ** 20;

/** What a format must remember between lines. It is flat, and is saved in the cursor. */
export interface LogState extends CallState {
  title?: string;
  directory?: string;
  /** Why the whole log is left out, as for a sub-agent's. */
  ignored?: string;
  /** For the format's own use. */
  memo?: string;
  /** The id of the call that put a question to the user. */
  asking?: string;
}

/** A host's append-only JSON Lines log of one conversation. */
export interface LogFormat {
  name: string;
  label: string;
  /** Given each of the first few whole lines. */
  recognises(line: JsonObject): boolean;
  /** For a first line too long to parse from the file's head. */
  opening: RegExp;
  take(line: JsonObject, log: Log): void;
  start?(file: SourceFile, log: Log): void;
  finish?(log: Log): void;
}

interface Place {
  offset: number;
  /** Of all bytes before the offset, since forks and migrations rewrite logs. */
  checksum: number;
  state: LogState;
}

export class Log {
  readonly skips = new Skips();
  /** Messages that count only if the log turns out to have no others. */
  readonly spare: MessageRecord[] = [];
  readonly state: LogState;
  readonly calls: Calls;
  gathered = new Gatherer();
  /** The newest message of this read, which later lines may extend. */
  last: MessageRecord | undefined;
  /** For a log whose messages have no exact times: when it was begun and last written. */
  span: [from: number, to: number] | undefined;
  readonly #host: string;
  readonly #scratch = new Map<unknown, unknown>();

  constructor(host: string, state: LogState) {
    this.#host = host;
    this.state = state;
    this.calls = new Calls(state, (step) => {
      if (!state.ignored) this.#keep(step);
    });
  }

  /** What a format keeps for the length of one read. It is made at the first asking. */
  scratch<Kept>(make: () => Kept): Kept {
    if (!this.#scratch.has(make)) this.#scratch.set(make, make());
    return this.#scratch.get(make) as Kept;
  }

  add(message: MessageRecord): void {
    const text = withoutInjected(message.text);
    if (this.state.count === 0 && isOwnPrompt(text)) this.state.ignored = "haima's own chat";
    if (this.state.ignored) this.skips.add(this.state.ignored);
    else if (text.trim()) {
      const parts = partsOf({ ...message, text }, (plan) => this.keyOfPlan(plan));
      for (const part of parts) this.#keep(part);
      this.last = parts[0];
      if (this.state.branch) this.calls.add(this.last, { branch: this.state.branch });
      this.state.count++;
    }
  }

  /** For words that came through a tool or from another agent. They are not counted, as some keys hold the count. */
  addAside(message: MessageRecord): void {
    const text = withoutInjected(message.text).trim();
    if (text && !this.state.ignored) this.#keep({ ...message, text });
  }

  keyOfPlan(plan: string): string {
    return planKey(this.#host, this.state.directory, plan);
  }

  #keep(message: MessageRecord): void {
    this.gathered.add(message);
  }
}

async function* rawLines(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer[]> {
  let rest: Buffer[] = [];
  let restBytes = 0;
  for await (const chunk of chunks) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(10) + 1; end > 0; end = chunk.indexOf(10, end) + 1) {
      lines.push(restBytes > 0 ? Buffer.concat([...rest, chunk.subarray(0, end)]) : chunk.subarray(start, end));
      [rest, restBytes, start] = [[], 0, end];
    }
    rest.push(chunk.subarray(start));
    restBytes += chunk.length - start;
    if (restBytes > MAX_LINE_BYTES)
      throw new HaimaError("FILE_TOO_LARGE", "One line of the log is over 256 MB.", "Remove that line from a copy.");
    yield lines;
  }
  if (restBytes > 0) yield [Buffer.concat(rest)];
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
    const { id, title, directory } = log.state;
    Object.assign(
      log.gathered.heading,
      { key: id && `${format.name}:${id}`, title, directory },
      log.span && { span: log.span },
    );
    log.calls.settle();
    yield* log.gathered.flush();
    yield { kind: "cursor", cursor: JSON.stringify(place) };
  }
  let [offset, checksum] = [0, place.checksum];
  for await (const lines of rawLines(open())) {
    for (const bytes of lines) {
      if (offset >= (saved?.offset ?? 0)) {
        const [state, { isWaiting }] = [{ ...log.state }, log.calls];
        const line = tryJson(bytes.toString());
        if (isObject(line)) format.take(line, log);
        else if (bytes.length > 2 && bytes.at(-1) === 10) log.skips.add("damaged line");
        if (log.state.count !== state.count && !isWaiting) place = { offset, checksum, state };
        checksum = crc32(bytes, checksum);
      }
      offset += bytes.length;
    }
    if (!log.gathered.full) continue;
    yield* flush();
    // Its work may go on, so the newest message comes again in the next record.
    if (log.last) log.last = { ...log.last };
    if (log.last) log.gathered.add(log.last);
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
  lines: string[],
): AsyncIterable<SourceRecord> {
  async function* open(): AsyncIterable<Buffer> {
    for (const line of lines) yield Buffer.from(`${line}\n`);
  }
  for await (const record of readLog(format, file, { ...options, cursor: undefined }, open))
    if (record.kind !== "cursor") yield record;
}

export function formatOf(formats: LogFormat[], head: string): LogFormat | undefined {
  const lines = head.split("\n", 12).map(tryJson).filter(isObject);
  return formats.find((format) => lines.some(format.recognises) || format.opening.test(head));
}

export function logSource(formats: LogFormat[]): Source {
  const formatIn = (file: SourceFile): LogFormat | undefined =>
    /^\ufeff?\s*\{/.test(file.head.toString("utf8", 0, 16)) ? formatOf(formats, file.head.toString()) : undefined;
  return {
    name: "host log",
    recognises: (file) => formatIn(file) !== undefined,
    async *read(file, options) {
      const format = formatIn(file);
      if (format) yield* readLog(format, file, options, file.stream);
    },
  };
}
