import { HaimaError } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";

/** A row's cells by column. Empty ones may be holes. */
export type Row = string[];

/** Counts empty cells too, since a few far-flung values make a table that is nearly all padding. */
const MAX_CELLS = 50_000_000;
export const MAX_TITLE_ROWS = 20;

export function blocks(parts: (string | undefined)[]): string {
  return parts.filter((part) => part?.trim()).join("\n\n");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function heading(level: number, text: string): string {
  return text.trim() && `${"#".repeat(Math.min(level, 6))} ${oneLine(text)}`;
}

/** Keeps plain text from opening a heading, a fence or a page. Nothing else is escaped, so words stay as written. */
export function plain(text: string): string {
  return text.replace(/^(?=#{1,6} |```|~~~|<!-- page )/gm, "\\");
}

/** Unmarked, an exponent or a footnote's number would join the figure before it. */
export function raised(text: string): string {
  return /^[\d+−–-]/.test(text) ? `^${text}` : text;
}

export function fenced(code: string, language: string = ""): string {
  const longest = (code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return code.trim() && `${fence}${language}\n${code.trimEnd()}\n${fence}`;
}

export function checkCells(count: number): void {
  if (count <= MAX_CELLS) return;
  throw new HaimaError(
    "FILE_TOO_LARGE",
    say`A table spans more than ${MAX_CELLS.toLocaleString("en")} cells.`,
    "Split it, or clear stray cells far from the data.",
  );
}

function filled(row: Row): string[] {
  return row.filter((cell) => cell.trim());
}

/** A GFM table whose header is the first row. Empty rows and columns are left out. */
export function table(rows: Row[]): string {
  const used = new Set<number>();
  const kept = rows.filter((row) => filled(row).length > 0);
  for (const row of kept) {
    row.forEach((cell, column) => {
      if (cell.trim()) used.add(column);
    });
  }
  checkCells(kept.length * used.size);
  const columns = [...used].sort((a, b) => a - b);
  const lines = kept.map(
    (row) => `| ${columns.map((at) => oneLine(row[at] ?? "").replaceAll("|", "\\|")).join(" | ")} |`,
  );
  if (lines.length > 0) lines.splice(1, 0, `|${" --- |".repeat(columns.length)}`);
  return lines.join("\n");
}

/** A sheet as people lay it out: short rows above the header are its title, and become paragraphs. */
export function sheet(allRows: Row[]): string {
  const rows = allRows.filter((row) => filled(row).length > 0);
  const top = rows.slice(0, MAX_TITLE_ROWS * 2);
  const widths = top.map((row) => filled(row).length);
  const starts = top.map((row) => row.findIndex((cell) => cell?.trim()));
  const left = Math.min(...starts);
  // The commonest width, so that one row with extra cells does not turn the header into a title.
  const count = (width: number): number => widths.filter((other) => other === width).length;
  const usual = widths.filter((width) => width > 1).sort((a, b) => count(b) - count(a) || b - a)[0] ?? 1;
  // A cross table's header leaves its corner empty.
  const isHeader = (width: number, at: number): boolean =>
    width > usual / 2 || (width === usual - 1 && starts[at] === left + 1);
  const hasGapAfter = (at: number): boolean => allRows[allRows.indexOf(top[at]!) + 1] !== top[at + 1];
  const isSetApart = (width: number, at: number): boolean => width < usual && hasGapAfter(at) && !hasGapAfter(at + 1);
  const header = widths.findIndex((width, at) => isHeader(width, at) && !isSetApart(width, at));
  const titles = header > MAX_TITLE_ROWS ? 0 : Math.max(0, header);
  return blocks([
    ...rows.slice(0, titles).map((row) => plain(oneLine(filled(row).join(" ")))),
    table(rows.slice(titles)),
  ]);
}
