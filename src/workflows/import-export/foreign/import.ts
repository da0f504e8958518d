import { randomId } from "../../../base/ids.ts";
import type { ProgressListener } from "../../../base/progress.ts";
import type { ForeignReceipt, ForeignRecord, ForeignReport, Outcome } from "../../../outside/sources/stores/foreign.ts";
import { readStores } from "../../../outside/sources/stores/index.ts";
import type { RequestOptions } from "../../../store/runtime/context.ts";
import { sendInBatches } from "../import.ts";

export interface ForeignOptions {
  /** Runs an operation on the store, wherever that is. */
  send(name: string, input: unknown, options?: RequestOptions): Promise<unknown>;
  /** Names what is read, so that a run which was cut short goes on in its batch. */
  run?: string;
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

/** The records of the stores at a path. What is left out goes straight into the report. */
function* recordsAt(path: string, timeZone: string, report: ForeignReport): Iterable<Waiting> {
  for (const { system, entry } of readStores(path, timeZone)) {
    if (!report.systems.includes(system)) report.systems.push(system);
    if (!entry) continue;
    if ("warning" in entry) report.warnings.push(entry.warning);
    else if ("skipped" in entry) count(report, `${system} ${entry.table}`, entry.rows ?? 1, { skipped: entry.skipped });
    else yield { name: `${system} ${entry.table}`, rows: entry.rows ?? 1, record: entry.record };
  }
}

/** Reads on this machine and stores in batches. Undefined when no other system's store is at the path. */
export async function importForeign(path: string, options: ForeignOptions): Promise<ForeignReport | undefined> {
  const counts = { rows: 0, added: 0, unchanged: 0, skipped: 0 };
  const report: ForeignReport = { ...counts, systems: [], tables: [], warnings: [], batch: null };
  // One request id makes the whole import one batch to undo.
  const requestId = randomId("r");
  await sendInBatches(
    recordsAt(path, options.timeZone, report),
    ({ record }) => record,
    async (waiting, last) => {
      if (report.systems.length === 0) return;
      const input = {
        records: waiting.map(({ record }) => record),
        project: options.project,
        dry_run: options.dryRun,
        run: options.run,
        last,
      };
      const receipt = (await options.send("upload_foreign", input, { requestId })) as ForeignReceipt;
      report.warnings.push(...receipt.warnings);
      for (const [index, { name, rows }] of waiting.entries()) count(report, name, rows, receipt.outcomes[index]!);
      if (report.added > 0 && !options.dryRun) report.batch = receipt.batch;
      options.progress({ done: report.rows, unit: "rows" });
    },
  );
  if (report.systems.length === 0) return undefined;
  report.warnings = [...new Set(report.warnings)];
  return report;
}
