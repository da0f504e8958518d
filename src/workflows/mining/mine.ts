import { type Stats, statSync } from "node:fs";
import { dirname, sep } from "node:path";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { asHaimaError, HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import type { ProgressListener } from "../../base/progress.ts";
import { titleBeside } from "../../outside/hosts/titles.ts";
import { openFile } from "../../outside/sources/file.ts";
import type { ConversationRecord, SourceRecord } from "../../outside/sources/records.ts";
import type { ReadOptions } from "../../outside/sources/source.ts";
import { EmptyFile } from "../../outside/sources/text.ts";
import { allowedPath, unreadable, walk } from "../../outside/sources/walk.ts";
import { findRepository, placeOf } from "../../store/runtime/place.ts";
import type { Config } from "../../store/settings/settings.ts";
import { type Destination, Outbox } from "./destination.ts";
import { FoundFiles } from "./found-files.ts";
import { READERS_VERSION, readRecords } from "./readers.ts";
import { inItsRepository } from "./repository-work.ts";
import { underCaptureRules } from "./under-capture-rules.ts";
import type { Filing, MineReport, UploadedRecord } from "./upload.ts";

const MESSAGES_A_RECORD = 5_000;
const TURN_MS = 50;
const MOST_LISTED = 100;
const WITHHELD = "private to another agent";
/** A folder that lost more than this share of its files is more likely unmounted than tidied. */
const MOST_PRUNED_UNASKED = 0.2;

export interface MineRequest {
  /** Absolute. */
  paths: string[];
  filing: Filing;
  roots?: string[];
  gitignore?: boolean;
  prune?: boolean;
  confirmed?: boolean;
  isByPerson?: boolean;
  reading?: Pick<ReadOptions, "encoding" | "dateOrder">;
  /** Sees each file's records first, and may drop or change them. */
  screen?: (records: AsyncIterable<SourceRecord>, path: string) => AsyncIterable<SourceRecord>;
}

class Miner {
  readonly outbox: Outbox;
  /** The paths that a person gave, as against those found in a folder or given by an agent. */
  readonly named = new Set<string>();
  readonly report = {
    files: { read: 0, unchanged: 0, failed: 0 },
    reasons: {} as Record<string, number>,
    errors: [] as MineReport["errors"],
    warnings: [] as string[],
  };
  readonly #config: Config;
  readonly #request: MineRequest;
  readonly #places = new Map<string, { project?: string; branch?: string }>();
  /** The start of every fingerprint, so that mining again with other options reads again. */
  readonly stamp: string;

  constructor(config: Config, destination: Destination, request: MineRequest) {
    this.#config = config;
    this.#request = request;
    this.outbox = new Outbox(destination, { ...request.filing, run: derivedId("", request.paths.join("\0")) });
    this.stamp = derivedId(
      "",
      request.filing.project,
      String(request.filing.global ?? false),
      JSON.stringify({ ...request.reading, keepsSecrets: request.filing.keep_secrets || undefined }),
      String(config.capture.steps),
      READERS_VERSION,
    ).slice(0, 6);
  }

  skip(reason: string, count = 1): void {
    if (count > 0) this.report.reasons[reason] = (this.report.reasons[reason] ?? 0) + count;
  }

  fail(path: string, error: HaimaError): void {
    this.report.files.failed += 1;
    if (this.report.errors.length < MOST_LISTED) this.report.errors.push({ path, ...error.toJSON() });
  }

  /** Any folder holds images and empty files. They are errors only when named. */
  settle(path: string, error: HaimaError, isNamed: boolean): void {
    if (!isNamed && error instanceof EmptyFile) this.skip("empty file");
    else if (!isNamed && error.code === "UNKNOWN_FORMAT") this.skip("unknown format");
    else this.fail(path, error);
  }

  find(roots: string[]): FoundFiles {
    const found = new FoundFiles();
    // One root may lie inside another.
    const seen = roots.length > 1 ? new Set<string>() : undefined;
    const { endUser, home } = this.#config;
    const options = { gitignore: this.#request.gitignore ?? true, dataFolder: endUser?.dataFolder ?? home };
    for (const root of roots) {
      walk(root, options, {
        file(path) {
          if (!seen?.has(path)) found.add(path);
          seen?.add(path);
        },
        skip: (reason) => this.skip(reason),
        fail: (path, error) => this.fail(path, error),
      });
    }
    return found;
  }

  fingerprint(path: string, { size, mtimeMs, ctimeMs }: Stats): string {
    // A database's own file stands still while its write-ahead log grows.
    const log = /\.(?:db|sqlite3?)$/i.test(path) ? statSync(`${path}-wal`, { throwIfNoEntry: false }) : undefined;
    const title = titleBeside(path);
    return `${this.stamp} ${size} ${mtimeMs} ${ctimeMs}${log ? ` ${log.size} ${log.mtimeMs}` : ""}${title ? ` ${derivedId("", title)}` : ""}`;
  }

  /** A file's folder gives it a project only through git: an export in Downloads is not about that folder. */
  #placeOf(
    path: string,
    { directory, remote }: { directory?: string; remote?: string },
  ): { project?: string; branch?: string } {
    const key = `${directory ? remote : "file"} ${directory ?? dirname(path)}`;
    if (!this.#places.has(key)) {
      const { project, branch } =
        (directory ? placeOf(directory, this.#config, remote) : findRepository(dirname(path))) ?? {};
      this.#places.set(key, { project, branch });
    }
    return this.#places.get(key)!;
  }

  *#pieces(record: ConversationRecord, path: string, repeats: Map<string, number>): Iterable<UploadedRecord> {
    const messages = inItsRepository(record)
      .messages.filter(({ text, step }) => text.trim() && (!step || this.#config.capture.steps))
      .map((message) => {
        if (message.key) return message;
        const sameness = derivedId("", record.key, message.speaker, message.time, message.text);
        repeats.set(sameness, (repeats.get(sameness) ?? -1) + 1);
        return { ...message, repeat: repeats.get(sameness) };
      });
    const { project } = this.#placeOf(path, record);
    const complete = record.complete && messages.length <= MESSAGES_A_RECORD;
    for (let from = 0; from < Math.max(messages.length, record.undone ? 1 : 0); from += MESSAGES_A_RECORD) {
      yield { ...record, project, complete, messages: messages.slice(from, from + MESSAGES_A_RECORD) };
    }
  }

  /** Returns what stopped it, if the file is at fault. A failure of the destination is thrown. */
  async read(
    path: string,
    stats: Stats,
    cursor: string | null,
    onBatch: () => Promise<void>,
  ): Promise<HaimaError | undefined> {
    const { reading, screen = (records) => records } = this.#request;
    const options = {
      ...reading,
      maxBytes: this.#config.mine.max_mb * 2 ** 20,
      timeZone: this.#config.time_zone,
      cursor: cursor ?? undefined,
    };
    const file = { path: path.normalize("NFC"), modified: stats.mtimeMs, cursor, named: this.named.has(path) };
    const fingerprint = this.fingerprint(path, stats);
    const repeats = new Map<string, number>();
    let isSending = false;
    try {
      const records = readRecords(openFile(path, stats.size, options), options);
      for await (const record of screen(underCaptureRules(records, this.#config), path)) {
        if (record.kind === "skipped") this.skip(record.reason, record.count);
        else if (record.kind === "cursor") file.cursor = record.cursor;
        else if (record.kind === "warning") this.report.warnings.push(`${path}: ${record.message}`);
        else {
          for (const piece of record.kind === "document"
            ? [{ ...record, ...this.#placeOf(path, record) }]
            : this.#pieces(record, path, repeats)) {
            isSending = true;
            if (this.outbox.isFull) await this.outbox.flush().then(onBatch);
            isSending = false;
            this.outbox.add(this.outbox.partOf(file), piece);
          }
        }
      }
    } catch (error) {
      if (isSending) throw error;
      return (error as NodeJS.ErrnoException).syscall ? unreadable(path, error) : asHaimaError(error);
    }
    this.outbox.partOf(file).fingerprint = fingerprint;
    this.report.files.read += 1;
    return undefined;
  }
}

async function missingFiles(
  destination: Destination,
  roots: string[],
  found: string[],
  { confirmed, filing }: MineRequest,
): Promise<string[]> {
  const present = new Set(found.map((path) => path.normalize("NFC")));
  const known = (
    await Promise.all(roots.map((root) => destination.sourcesUnder(root.normalize("NFC") + sep, filing)))
  ).flat();
  const isGone = (path: string): boolean => {
    try {
      return !statSync(path, { throwIfNoEntry: false });
    } catch {
      return false;
    }
  };
  const missing = known.filter((path) => !present.has(path) && isGone(path));
  if (!confirmed && !filing.dry_run && missing.length > 1 && missing.length > known.length * MOST_PRUNED_UNASKED) {
    throw new HaimaError(
      "CONFIRMATION_NEEDED",
      say`${missing.length} of ${known.length} mined files are missing.`,
      "If the folder is mounted and they are really gone, add --yes.",
    );
  }
  return missing;
}

/** Reads what changed under some paths and sends it on. A bad file is reported, and the rest go on. */
export async function mine(
  config: Config,
  destination: Destination,
  request: MineRequest,
  progress: ProgressListener,
): Promise<MineReport> {
  const miner = new Miner(config, destination, request);
  const { outbox, report } = miner;
  const roots = [...new Set(request.paths.map((path) => allowedPath(path, request.roots)))];
  if (request.isByPerson) for (const root of roots) miner.named.add(root);
  const found = miner.find(roots);
  const removed = request.prune ? await missingFiles(destination, roots, [...found.groups()].flat(), request) : [];
  const declared =
    request.filing.private || request.filing.shared ? roots.map((root) => root.normalize("NFC")) : undefined;
  if (declared) await outbox.declare(declared);

  let done = 0;
  let kept = 0;
  let privateFiles = 0;
  let toldAt = performance.now();
  // Reading never waits for the disk, so without a pause a server would answer nobody meanwhile.
  const tell = async (): Promise<void> => {
    if (done < found.count && performance.now() - toldAt < TURN_MS) return;
    progress({ unit: "files", done, total: found.count, detail: `${outbox.total.added} added` });
    await yieldToOthers();
    toldAt = performance.now();
  };
  for (const some of found.groups()) {
    const marks = await destination.marks(
      some.map((path) => path.normalize("NFC")),
      request.filing,
    );
    const byPath = new Map(marks.map((mark) => [mark.path, mark]));
    for (const path of some) {
      const mark = byPath.get(path.normalize("NFC"));
      const stats = statSync(path, { throwIfNoEntry: false });
      if (mark?.privacy === "private" && !request.filing.private) privateFiles += 1;
      if (!stats) miner.fail(path, unreadable(path, { code: "ENOENT" }));
      else if (mark?.privacy === "withheld") miner.skip(WITHHELD);
      else if (mark?.fingerprint === miner.fingerprint(path, stats)) {
        report.files.unchanged += 1;
        kept += mark.memories;
      } else {
        const resumes = !mark?.fingerprint || mark.fingerprint.startsWith(miner.stamp);
        const error = await miner.read(path, stats, resumes ? (mark?.cursor ?? null) : null, tell);
        if (error) miner.settle(path, error, roots.includes(path));
        if (error instanceof EmptyFile && mark?.memories) removed.push(mark.path);
      }
      done += 1;
      await tell();
    }
  }
  await outbox.finish(removed, declared);

  const [error] = report.errors;
  if (error && report.files.failed === 1 && report.files.read + report.files.unchanged === 0) {
    throw new HaimaError(
      error.code,
      error.message.includes(error.path) ? error.message : `${error.path}: ${error.message}`,
      error.next,
    );
  }
  const { forgotten, unchanged, batch, warnings = [], ...counts } = outbox.total;
  miner.skip("forgotten earlier", forgotten);
  miner.skip(WITHHELD, outbox.withheld);
  const skipped = Object.values(report.reasons).reduce((sum, count) => sum + count, 0);
  const dry_run = request.filing.dry_run ?? false;
  return {
    ...counts,
    unchanged: unchanged + kept,
    skipped,
    ...(privateFiles > 0 && { private_files: privateFiles }),
    ...report,
    warnings: [...warnings, ...report.warnings].slice(0, MOST_LISTED),
    batch: dry_run ? null : batch || null,
    dry_run,
  };
}
