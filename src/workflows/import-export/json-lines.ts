import { statSync } from "node:fs";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { openFile } from "../../outside/sources/file.ts";
import { lineBatches } from "../../outside/sources/lines.ts";
import type { SourceFile } from "../../outside/sources/source.ts";
import { EXPORT_VERSION, ExportRecord } from "./format.ts";

const READING = { maxBytes: Number.POSITIVE_INFINITY, timeZone: "UTC" };

export const HEADER: ExportRecord = { type: "haima-export", version: EXPORT_VERSION };

/** A record and where it was read, for messages. */
export interface Placed {
  record: ExportRecord;
  where: string;
}

/** JSON leaves these raw, and a terminal or an editor may act on them. */
export function jsonLine(record: ExportRecord): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(record).replace(/[\u007f-\u009f\u2028\u2029\ufffd]/g, escaped);
}

/** The last line lets an import tell a whole file from one that was cut. */
export async function* toJsonLines(pages: AsyncIterable<ExportRecord[]>): AsyncIterable<string> {
  let header = `${jsonLine(HEADER)}\n`;
  for await (const records of pages) {
    yield header + records.map((record) => `${jsonLine(record)}\n`).join("");
    header = "";
  }
  yield `${header}${jsonLine({ type: "end" })}\n`;
}

export function placed(json: string, where: string): Placed {
  try {
    return { record: ExportRecord.parse(JSON.parse(json)), where };
  } catch {
    const next = say("If the file was cut short, copy or export it again. Nothing was imported.");
    throw new HaimaError("FILE_CORRUPT", say`${where} is not a record.`, next);
  }
}

function open(path: string): SourceFile {
  return openFile(path, statSync(path).size, READING);
}

/** Also one whose header a filter such as `jq` has dropped. */
export function isJsonLinesExport(path: string): boolean {
  const start = /^\s*\{\s*"type"\s*:\s*(?:"haima-export"|"memory"\s*,\s*"id"\s*:\s*"[^"]+"\s*,\s*"kind")/;
  return statSync(path).isFile() && start.test(open(path).headText());
}

export async function* readJsonLines(path: string): AsyncIterable<Placed> {
  let number = 0;
  for await (const lines of lineBatches(open(path), READING)) {
    for (const line of lines) {
      number++;
      if (line.trim()) yield placed(line, `Line ${number} of ${path}`);
    }
  }
}
