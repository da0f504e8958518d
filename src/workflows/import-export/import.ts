import { HaimaError } from "../../base/errors.ts";
import { inChunks } from "../../base/group-by.ts";
import { say } from "../../base/locale/say.ts";
import type { ProgressListener } from "../../base/progress.ts";
import { BYTES_A_PAGE } from "../../store/records/export.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import { EXPORT_VERSION, type ExportRecord, type Merged, refusePurges, sumMerged } from "./format.ts";
import { isJsonLinesExport, type Placed, readJsonLines } from "./json-lines.ts";
import { isMarkdownExport, readMarkdown } from "./markdown.ts";
import { parseRecord, typesOf } from "./records.ts";

/** Generous for small records, since each batch of tombstones costs a pass over the store's ids. */
const RECORDS_A_BATCH = { memory: 1_000, other: 10_000 };

/** Sends what an import reads in batches of a bounded size. The last may be empty, and says that none follows. */
export async function sendInBatches<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  recordOf: (item: Item) => { type: string },
  send: (batch: Item[], last: boolean) => Promise<void>,
): Promise<void> {
  let [batch, size] = [[] as Item[], 0];
  for await (const item of items) {
    const record = recordOf(item);
    const length = JSON.stringify(record).length;
    if (
      batch.length > 0 &&
      (batch.length >= RECORDS_A_BATCH[record.type === "memory" ? "memory" : "other"] || size + length > BYTES_A_PAGE)
    ) {
      await send(batch, false);
      [batch, size] = [[], 0];
    }
    batch.push(item);
    size += length;
  }
  await send(batch, true);
}

/** Stores a batch, in the store at hand or on a server. `last` says that none follows. */
export type Merger = (records: ExportRecord[], last: boolean) => Promise<Merged>;

function readerOf(path: string, kinds: RecordKind[]): (() => AsyncIterable<Placed>) | undefined {
  if (isJsonLinesExport(path)) return () => readJsonLines(path);
  const types = typesOf(kinds);
  return isMarkdownExport(path) ? () => readMarkdown(path, types) : undefined;
}

function isFrame({ type }: ExportRecord): boolean {
  return type === "haima-export" || type === "end";
}

/** Reads it all once, so that a fault anywhere is found before anything is stored. */
async function check(
  entries: AsyncIterable<Placed>,
  kinds: RecordKind[],
): Promise<{ total: number; isCut: boolean; tombstones: ExportRecord[] }> {
  let total = 0;
  let isCut = false;
  const tombstones: ExportRecord[] = [];
  for await (const { record, where } of entries) {
    if (record.type === "haima-export" && Number(record.version) > EXPORT_VERSION) {
      throw new HaimaError("STORE_TOO_NEW", "A newer haima made this export.", "Upgrade haima. Nothing was imported.");
    }
    if (isFrame(record)) isCut = record.type !== "end";
    else total++;
    if (record.type === "tombstone") tombstones.push(record);
    try {
      if (!isFrame(record)) parseRecord(kinds, record);
    } catch (error) {
      if (!(error instanceof HaimaError)) throw error;
      throw new HaimaError("FILE_CORRUPT", `${where}: ${error.message}`, say`${error.next} Nothing was imported.`);
    }
  }
  return { total, isCut, tombstones };
}

/** Undefined when `path` is not one of haima's exports. Run again after an interruption, it adds only the rest. */
export async function importExport(
  path: string,
  kinds: RecordKind[],
  merge: Merger,
  countPurges: (tombstones: ExportRecord[]) => Promise<number>,
  progress: ProgressListener,
): Promise<(Merged & { warnings: string[] }) | undefined> {
  const read = readerOf(path, kinds);
  if (!read) return undefined;
  const { total, isCut, tombstones } = await check(read(), kinds);
  let purges = 0;
  for (const some of inChunks(tombstones, RECORDS_A_BATCH.other)) purges += await countPurges(some);
  refusePurges(purges);
  let merged = sumMerged();
  let done = 0;
  await sendInBatches(
    read(),
    ({ record }) => record,
    async (batch, last) => {
      const records = batch.map(({ record }) => record).filter((record) => !isFrame(record));
      merged = sumMerged(merged, await merge(records, last));
      done += records.length;
      progress({ unit: "records", done, total });
    },
  );
  return { ...merged, warnings: isCut ? [say("The export has no last line, so it may have been cut short.")] : [] };
}
