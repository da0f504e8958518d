import { createWriteStream, existsSync, readdirSync, statSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { retryWhileHeld } from "../../base/held-file.ts";
import type { ProgressListener } from "../../base/progress.ts";
import { withScratchFile } from "../../store/db/backup-file.ts";
import type { ExportPage, ExportRecord } from "./format.ts";
import { toJsonLines } from "./json-lines.ts";
import { writeMarkdown } from "./markdown.ts";
import { requireFree, unwritable } from "./places.ts";

/** Fetches a page, from the store at hand or from a server. */
export type Pager = (cursor: string | undefined) => Promise<ExportPage>;

/** Adds what passes to `counts`, by type. */
export async function* pagesOf(
  pager: Pager,
  progress: ProgressListener,
  counts: Record<string, number> = {},
): AsyncIterable<ExportRecord[]> {
  let done = 0;
  for (let cursor: string | undefined; ; await yieldToOthers()) {
    const { records, next } = await pager(cursor);
    for (const { type } of records) counts[type] = (counts[type] ?? 0) + 1;
    done += records.length;
    progress({ unit: "records", done });
    yield records;
    if (next === null) return;
    cursor = next;
  }
}

/** The file or folder appears only when it is whole. Returns how many records of each type it holds. */
export async function writeExport(
  path: string,
  format: "jsonl" | "markdown",
  pager: Pager,
  progress: ProgressListener,
): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  const pages = pagesOf(pager, progress, counts);
  const isEmptyFolder = existsSync(path) && statSync(path).isDirectory() && readdirSync(path).length === 0;
  if (format === "jsonl" || !isEmptyFolder) requireFree(path);
  await withScratchFile(path, async (scratch) => {
    if (format === "markdown") await writeMarkdown(scratch, pages);
    else await pipeline(toJsonLines(pages), createWriteStream(scratch, { mode: 0o600, flush: true }));
    // An empty folder is filled and not replaced, since a shell may be standing in it.
    if (!isEmptyFolder) return retryWhileHeld(() => rename(scratch, path));
    for (const name of readdirSync(scratch)) await retryWhileHeld(() => rename(join(scratch, name), join(path, name)));
  }).catch(unwritable(path));
  return counts;
}
