import { randomId } from "../../base/ids.ts";
import type { ProgressListener } from "../../base/progress.ts";
import type { RequestOptions } from "../../runtime/context.ts";
import type { ForeignReceipt, ForeignRecord, ForeignReport, Outcome } from "../../sources/stores/foreign.ts";
import { readStores } from "../../sources/stores/index.ts";

const RECORDS_A_BATCH = 2_000;
const CHARACTERS_A_BATCH = 1_000_000;

export interface ForeignOptions {
  /** Runs an operation on the store, wherever that is. */
  send(name: string, input: unknown, options?: RequestOptions): Promise<unknown>;
  progress: ProgressListener;
  timeZone: string;
  /** For memories that the other system filed under none. */
  project?: string;
  dryRun?: boolean;
}

interface Waiting {
  name: string;
  rows: number;
  record: ForeignRecord;
}

function count(report: ForeignReport, name: string, rows: number, outcome: Outcome): void {
  let table = report.tables.find((known) => known.name === name);
  if (!table) {
    table = { name, rows: 0, added: 0, unchanged: 0, skipped: 0, reasons: {} };
    report.tables.push(table);
  }
  for (const counts of [report, table]) {
    counts.rows += rows;
    counts[typeof outcome === "string" ? outcome : "skipped"] += rows;
  }
  if (typeof outcome !== "string") table.reasons[outcome.skipped] = (table.reasons[outcome.skipped] ?? 0) + rows;
}

/** Reads on this machine and stores in batches. Undefined when no other system's store is at the path. */
export async function importForeign(path: string, options: ForeignOptions): Promise<ForeignReport | undefined> {
  const counts = { rows: 0, added: 0, unchanged: 0, skipped: 0 };
  const report: ForeignReport = { ...counts, systems: [], tables: [], warnings: [], batch: null };
  // One request id makes the whole import one batch to undo.
  const requestId = randomId("r");
  let waiting: Waiting[] = [];
  let characters = 0;
  const flush = async (last: boolean): Promise<void> => {
    const input = {
      records: waiting.map(({ record }) => record),
      project: options.project,
      dry_run: options.dryRun,
      last,
    };
    const receipt = (await options.send("upload_foreign", input, { requestId })) as ForeignReceipt;
    report.warnings.push(...receipt.warnings);
    for (const [index, { name, rows }] of waiting.entries()) count(report, name, rows, receipt.outcomes[index]!);
    if (report.added > 0 && !options.dryRun) report.batch = receipt.batch;
    [waiting, characters] = [[], 0];
    options.progress({ done: report.rows, unit: "rows" });
  };

  for (const { system, entry } of readStores(path, options.timeZone)) {
    if (!report.systems.includes(system)) report.systems.push(system);
    if (!entry) continue;
    if ("warning" in entry) {
      report.warnings.push(entry.warning);
      continue;
    }
    const [name, rows] = [`${system} ${entry.table}`, entry.rows ?? 1];
    if ("skipped" in entry) count(report, name, rows, { skipped: entry.skipped });
    else {
      waiting.push({ name, rows, record: entry.record });
      characters += "text" in entry.record ? entry.record.text.length : 0;
      if (waiting.length >= RECORDS_A_BATCH || characters >= CHARACTERS_A_BATCH) await flush(false);
    }
  }
  if (report.systems.length === 0) return undefined;
  await flush(true);
  report.warnings = [...new Set(report.warnings)];
  return report;
}
