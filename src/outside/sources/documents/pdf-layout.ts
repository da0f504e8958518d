import { blocks, heading, plain, type Row, table } from "./markdown.ts";
import { BROKEN_END, unwrapper } from "./pdf-hyphens.ts";
import type { Line, Span } from "./pdf-lines.ts";

/** A PDF records no structure, so headings are told by their size and tables by their gaps. */
const HEADING_RATIO = 1.12;
const MAX_HEADING_LENGTH = 160;
/** In font sizes: lines further apart belong to different paragraphs. */
const PARAGRAPH_GAP = 2.1;
const LIST_ITEM = /^(?:[•◦▪●■\uf0b7-]|\(?\d{1,3}[.)、])(?!\d)/;

function joinSpans(line: Line): string {
  return line.spans.map((span) => span.text).join(" ");
}

/** The sizes that are clearly larger than the body's, largest first. */
function headingSizes(lines: Line[]): number[] {
  const lengths = new Map<number, number>();
  for (const line of lines) lengths.set(line.size, (lengths.get(line.size) ?? 0) + joinSpans(line).length);
  const [body = 0] = [...lengths].sort((a, b) => b[1] - a[1])[0] ?? [];
  return [...lengths.keys()].filter((size) => size >= body * HEADING_RATIO).sort((a, b) => b - a);
}

function overlap(a: Span, b: Span): number {
  return Math.min(a.end, b.end) - Math.max(a.start, b.start);
}

/** The table that starts at a line, and how many lines it takes. Its fullest line sets the columns. */
function tableAt(lines: Line[], first: number): Row[] {
  let end = first;
  while ((lines[end]?.spans.length ?? 0) > 1) end++;
  if (end - first < 2) return [];
  const cells = lines.slice(first, end).map((line) => line.spans);
  const columns = cells.reduce((a, b) => (b.length > a.length ? b : a));
  return cells.map((spans) => {
    const row: Row = [];
    for (const span of spans) {
      const best = columns.reduce((a, b) => (overlap(b, span) > overlap(a, span) ? b : a));
      // Cells that fall in one column move along rather than merge.
      row[Math.max(columns.indexOf(best), row.length)] = span.text;
    }
    return row;
  });
}

/** True when a line ran out of room and goes on in the next, so that a word split between them is whole again. */
function wraps(line: Line, next: Line, margin: number): boolean {
  const drop = (line.baseline - next.baseline) / line.size;
  // A broken word goes on in the next line, even where that is the top of another column.
  if (BROKEN_END.test(joinSpans(line).slice(-2)) && /^\p{Ll}/u.test(joinSpans(next))) return true;
  if (drop <= 0 || drop > PARAGRAPH_GAP || Math.abs(line.size - next.size) > line.size * 0.4) return false;
  const firstWord = /^[\p{sc=Latin}\p{sc=Hangul}\d]*/u.exec(joinSpans(next))![0];
  const room = (margin - line.spans.at(-1)!.end) / line.size;
  return room < 2.5 + firstWord.length * 0.6 && !LIST_ITEM.test(joinSpans(next));
}

function pageText(lines: Line[], sizes: number[], unwrap: ReturnType<typeof unwrapper>): string {
  const parts: string[] = [];
  const levelOf = (line: Line): number => sizes.indexOf(line.size) + 1;
  for (let at = 0; at < lines.length; ) {
    const rows = tableAt(lines, at);
    if (rows.length > 0) {
      parts.push(table(rows));
      at += rows.length;
      continue;
    }
    const level = levelOf(lines[at]!);
    let text = joinSpans(lines[at]!);
    for (at++; at < lines.length && levelOf(lines[at]!) === level && tableAt(lines, at).length === 0; at++) {
      // The nearby lines show where this column ends.
      const margin = Math.max(...lines.slice(Math.max(0, at - 3), at + 2).map((line) => line.spans.at(-1)!.end));
      if (!wraps(lines[at - 1]!, lines[at]!, margin)) break;
      text = unwrap(text, joinSpans(lines[at]!));
    }
    parts.push(level > 0 && text.length <= MAX_HEADING_LENGTH ? heading(level, text) : plain(text));
  }
  return blocks(parts);
}

/** `notes` holds the paragraphs that follow each page's text. */
export function layOut(pages: Line[][], notes: string[][]): string {
  const sizes = headingSizes(pages.flat());
  const unwrap = unwrapper(pages.flat().map(joinSpans));
  return blocks(
    pages.flatMap((lines, index) => [
      `<!-- page ${index + 1} -->`,
      pageText(lines, sizes, unwrap),
      ...notes[index]!.map(plain),
    ]),
  );
}
