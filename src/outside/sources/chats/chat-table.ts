import type { SourceFile } from "../source.ts";
import { openingLines } from "./phone-chat.ts";

/** A title, or a spreadsheet's `sep=` line, may stand above the header. */
const HEADER_WITHIN = 6;

const nameOf = (cell: string): string => cell.toLowerCase().replace(/[\s"_]/g, "");
const isHeader = (cells: string[], columns: string[]): boolean =>
  columns.every((name) => cells.map(nameOf).includes(name));

/** Whether a file is a table with these columns, named in lower case, and with no more than `most` in all. */
export function hasColumns(file: SourceFile, columns: string[], most: number = Infinity): boolean {
  if (![".csv", ".tsv", ".txt"].includes(file.extension)) return false;
  return openingLines(file.headText().slice(0, 2000), HEADER_WITHIN)
    .map((line) => line.split(/[,;\t|，]/).filter(nameOf))
    .some((cells) => cells.length <= most && isHeader(cells, columns));
}

/** The rows below that header, each by its columns' names. */
export async function readTable(file: SourceFile, columns: string[]): Promise<Record<string, string | undefined>[]> {
  const { rows } = await (await import("../documents/csv.ts")).readCsv(file);
  const top = rows.findIndex((row) => isHeader(row, columns));
  const names = rows[top]?.map(nameOf) ?? [];
  return rows
    .slice(top + 1)
    .filter((row) => row.some((cell) => cell.trim()))
    .map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]?.replace(/\r\n?/g, "\n")])));
}
