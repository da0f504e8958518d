import { MAX_TITLE_ROWS, type Row } from "./markdown.ts";

/** The columns of a cell that is merged along its row. */
export interface Stretch {
  first: number;
  last: number;
}

function width(row: Row): number {
  return row.filter(Boolean).length;
}

/** The row with each merged cell repeated over the labels that it groups, or nothing if it is no level of a header. */
function levelAbove(row: Row, below: Row, stretches: Stretch[]): Row | undefined {
  const groups = stretches.filter(({ first, last }) => row[first] && width(below.slice(first, last + 1)) > 1);
  const isTitle = width(row) === 1 && row.findIndex(Boolean) <= below.findIndex(Boolean);
  // Beside the groups, a header has one label a column. Two mean that the row below is data.
  const firsts = new Set(groups.map(({ first }) => first));
  const clashes = row.some((text, at) => !firsts.has(at) && below[at] && below[at] !== text);
  if (groups.length === 0 || isTitle || clashes) return undefined;
  const level = row.slice();
  for (const { first, last } of groups) {
    for (let at = first; at <= last; at++) if (below[at]) level[at] = row[first]!;
  }
  return level;
}

/** Makes one row of a header's levels, so that `2024` merged above `Q1` and `Q2` gives `2024 Q1` and `2024 Q2`. */
export function withOneHeader(rows: Row[], stretches: Map<Row, Stretch[]>): Row[] {
  const levelAt = (at: number): Row | undefined =>
    rows[at + 1] && levelAbove(rows[at]!, rows[at + 1]!, stretches.get(rows[at]!) ?? []);
  const top = rows.slice(0, MAX_TITLE_ROWS);
  const widest = Math.max(...top.map(width));
  const start = top.findIndex((row, at) => levelAt(at) || width(row) > widest / 2);
  const levels: Row[] = [];
  for (let at = start; at >= 0 && at < MAX_TITLE_ROWS; at++) {
    const level = levelAt(at);
    levels.push(level ?? rows[at]!);
    if (!level) break;
  }
  if (levels.length < 2) return rows;
  const header = Array.from({ length: Math.max(...levels.map((level) => level.length)) }, (_, at) =>
    [...new Set(levels.map((level) => level[at]))].filter(Boolean).join(" "),
  );
  return rows.toSpliced(start, levels.length, header);
}
