import { THREADS } from "../../memory/keyword-index/indexer.ts";
import { MOST_REDACTIONS_LISTED } from "../../memory/memories/redactions.ts";
import type { Context } from "../../store/runtime/context.ts";
import { sourcesUnder } from "./holders.ts";
import { machineIn } from "./machine.ts";
import { marksOf, receive } from "./receive.ts";
import type { Filing, Mark, Receipt, Upload, UploadedFile, UploadedRecord } from "./upload.ts";

const CHARACTERS_A_BATCH = 1_000_000;
const MEMORIES_A_BATCH = 3_000;

/** Where a miner's records go: this process's store, or a server. */
export interface Destination {
  marks(paths: string[], filing: Filing): Promise<Mark[]>;
  /** The files under a folder whose documents this machine mined. */
  sourcesUnder(folder: string, filing: Filing): Promise<string[]>;
  /** Commits only after `after` has. */
  send(upload: Upload, after: Promise<unknown>): Promise<Receipt>;
}

export function storeDestination(context: Context): Destination {
  return {
    marks: (paths, filing) => marksOf(context, filing, paths),
    sourcesUnder: (folder, { machine }) =>
      sourcesUnder(context.db, context.caller, machineIn(context, machine), folder),
    send: (upload, after) => receive(context, upload, after),
  };
}

/** Gathers records into batches, with enough under way while the next is read that all cores work. */
export class Outbox {
  readonly total: Receipt = { added: 0, unchanged: 0, superseded: 0, forgotten: 0, pruned: 0, secrets: 0, batch: "" };
  withheld = 0;
  readonly #destination: Destination;
  readonly #filing: Filing & Pick<Upload, "run">;
  #files: UploadedFile[] = [];
  #characters = 0;
  #memories = 0;
  #hasSent = false;
  #latest: Promise<unknown> = Promise.resolve();
  readonly #underWay: Promise<unknown>[] = [];

  constructor(destination: Destination, filing: Filing & Pick<Upload, "run">) {
    this.#destination = destination;
    this.#filing = filing;
  }

  /** The part of this file that the next batch holds. */
  partOf(file: Pick<UploadedFile, "path" | "modified" | "cursor" | "named">): UploadedFile {
    if (this.#files.at(-1)?.path !== file.path) this.#files.push({ ...file, records: [], fingerprint: null });
    return Object.assign(this.#files.at(-1)!, { cursor: file.cursor });
  }

  add(part: UploadedFile, record: UploadedRecord): void {
    part.records.push(record);
    for (const { text } of record.kind === "document" ? [record] : record.messages) {
      this.#characters += text.length;
      this.#memories += 1;
    }
  }

  get isFull(): boolean {
    // A small first batch sets the threads to work sooner.
    const most = this.#hasSent ? CHARACTERS_A_BATCH : CHARACTERS_A_BATCH / 4;
    return this.#characters >= most || Math.max(this.#memories, this.#files.length) >= MEMORIES_A_BATCH;
  }

  async flush(extra: Pick<Upload, "roots" | "removed" | "last"> = {}): Promise<void> {
    this.#latest = this.#destination
      .send({ ...this.#filing, ...extra, files: this.#files }, this.#latest)
      .then(({ batch, warnings = [], redactions, steps, withheld = 0, ...counts }) => {
        if (steps) this.total.steps = (this.total.steps ?? 0) + steps;
        this.withheld += withheld;
        if (redactions)
          this.total.redactions = [...(this.total.redactions ?? []), ...redactions].slice(0, MOST_REDACTIONS_LISTED);
        if (warnings.length > 0) this.total.warnings = [...(this.total.warnings ?? []), ...warnings];
        this.total.batch = batch;
        for (const [name, count] of Object.entries(counts)) this.total[name as keyof typeof counts] += count;
      });
    // Its failure surfaces at a later flush, and must not count as unhandled until then.
    this.#latest.catch(() => undefined);
    [this.#files, this.#characters, this.#memories, this.#hasSent] = [[], 0, 0, true];
    if (this.#underWay.push(this.#latest) > THREADS + 1) await this.#underWay.shift();
  }

  /** Before any file is looked up, since it decides whose each is. */
  async declare(roots: string[]): Promise<void> {
    await this.flush({ roots });
    await this.#latest;
  }

  async finish(removed: string[], roots?: string[]): Promise<void> {
    if (this.#hasSent || this.#files.length + removed.length > 0) await this.flush({ roots, removed, last: true });
    await this.#latest;
  }
}
