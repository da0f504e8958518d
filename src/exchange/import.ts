import { HaimaError } from "../base/errors.ts";
import type { ProgressListener } from "../base/progress.ts";
import { EXPORT_VERSION, type ExportRecord, type Merged, sumMerged } from "./format.ts";
import { isJsonLinesExport, type Placed, readJsonLines } from "./json-lines.ts";
import { isMarkdownExport, readMarkdown } from "./markdown.ts";
import { BYTES_A_PAGE } from "./section.ts";
import { parseRecord, SECTIONS } from "./sections.ts";

/** Generous, since each batch of tombstones costs a pass over the store's ids. */
const RECORDS_A_BATCH = { memory: 1_000, other: 10_000 };

/** Stores a batch, in the store at hand or on a server. `last` says that none follows. */
export type Merger = (records: ExportRecord[], last: boolean) => Promise<Merged>;

function readerOf(path: string): (() => AsyncIterable<Placed>) | undefined {
  if (isJsonLinesExport(path)) return () => readJsonLines(path);
  const types = SECTIONS.map(({ type }) => type);
  return isMarkdownExport(path) ? () => readMarkdown(path, types) : undefined;
}

function isFrame({ type }: ExportRecord): boolean {
  return type === "haima-export" || type === "end";
}

/** Reads it all once, so that a fault anywhere is found before anything is stored. */
async function check(entries: AsyncIterable<Placed>): Promise<{ total: number; isCut: boolean }> {
  let total = 0;
  let isCut = false;
  for await (const { record, where } of entries) {
    if (record.type === "haima-export" && Number(record.version) > EXPORT_VERSION) {
      throw new HaimaError("STORE_TOO_NEW", "A newer haima made this export.", "Upgrade haima. Nothing was imported.");
    }
    if (isFrame(record)) isCut = record.type !== "end";
    else total++;
    try {
      if (!isFrame(record)) parseRecord(record);
    } catch (error) {
      if (!(error instanceof HaimaError)) throw error;
      throw new HaimaError("FILE_CORRUPT", `${where}: ${error.message}`, `${error.next} Nothing was imported.`);
    }
  }
  return { total, isCut };
}

/** Undefined when `path` is not one of haima's exports. Run again after an interruption, it adds only the rest. */
export async function importExport(
  path: string,
  merge: Merger,
  progress: ProgressListener,
): Promise<(Merged & { warnings: string[] }) | undefined> {
  const read = readerOf(path);
  if (!read) return undefined;
  const { total, isCut } = await check(read());
  let merged = sumMerged();
  let batch: ExportRecord[] = [];
  let [size, done] = [0, 0];
  const flush = async (last: boolean): Promise<void> => {
    merged = sumMerged(merged, await merge(batch, last));
    done += batch.length;
    progress({ unit: "records", done, total });
    [batch, size] = [[], 0];
  };
  for await (const { record } of read()) {
    if (isFrame(record)) continue;
    const length = JSON.stringify(record).length;
    const most = RECORDS_A_BATCH[record.type === "memory" ? "memory" : "other"];
    if (batch.length > 0 && (batch.length >= most || size + length > BYTES_A_PAGE)) await flush(false);
    batch.push(record);
    size += length;
  }
  await flush(true);
  return { ...merged, warnings: isCut ? ["The export has no last line, so it may have been cut short."] : [] };
}
