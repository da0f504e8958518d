import { CsvError, type Options, parse } from "csv-parse/sync";
import type { SourceFile } from "../source.ts";
import { type Converted, requireText } from "./document.ts";
import { type Row, sheet } from "./markdown.ts";

/** On a tie the earlier wins: commas also occur inside the cells of files that use another separator. */
const SEPARATORS = ["\t", ";", "|", ",", "，"];
const SAMPLE_CHARACTERS = 65_536;
const LENIENT: Options = {
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
  record_delimiter: ["\r\n", "\n", "\r"],
};

function parseRows(text: string, delimiter: string, options: Options = {}): Row[] {
  return parse(text, { ...LENIENT, delimiter, ltrim: delimiter !== "\t", ...options });
}

/** How many rows a separator cuts into the same number of cells. Titles and notes simply do not count. */
function agreement(sample: string, separator: string, relax_quotes: boolean): number {
  const counts = new Map<number, number>();
  for (const row of parseRows(sample, separator, { to: 200, relax_quotes, skip_records_with_error: true })) {
    if (row.length > 1) counts.set(row.length, (counts.get(row.length) ?? 0) + 1);
  }
  return Math.max(0, ...counts.values());
}

function separatorOf(text: string, extension: string): string {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  // Chinese prose is full of wide commas, so they count only where no other separator occurs.
  const present = SEPARATORS.filter((separator) => sample.includes(separator));
  const candidates = present.length > 1 ? present.filter((separator) => separator !== "，") : present;
  // A separator that occurs only inside quoted cells leaves broken quotes, and so scores half.
  const scores = candidates.map((mark) => (agreement(sample, mark, true) + agreement(sample, mark, false)) / 2);
  const best = Math.max(0, ...scores);
  // A separator that cuts only a few rows is punctuation in a file of one column.
  const lines = sample.split(/[\r\n]+/, 200).filter((line) => line.trim()).length;
  if (best === 0 || (best <= 1 && lines > 2)) return extension === ".csv" ? "," : "\t";
  return candidates[scores.indexOf(best)]!;
}

export async function readCsv(file: SourceFile): Promise<{ rows: Row[]; warnings?: string[] }> {
  const whole = await requireText(file).text();
  const [hint = "", declared] = /^"?sep=(.)"?[,;\t]*(?:\r\n?|\n)/i.exec(whole) ?? [];
  // Old Windows programs end a file with Ctrl-Z.
  const text = whole.slice(hint.length, whole.endsWith("\x1a") ? -1 : undefined);
  const separator = declared ?? separatorOf(text, file.extension);
  try {
    return { rows: parseRows(text, separator, { skip_empty_lines: false }) };
  } catch (error) {
    if (!(error instanceof CsvError) || error.code !== "CSV_QUOTE_NOT_CLOSED") throw error;
    return {
      rows: parseRows(text, separator, { quote: false }),
      warnings: ["A quotation mark is never closed, so all quotation marks were read as text."],
    };
  }
}

export async function convert(file: SourceFile): Promise<Converted> {
  const { rows, ...rest } = await readCsv(file);
  return { text: sheet(rows), ...rest };
}
