import { fencedBlocks, fencedLines } from "./fences.ts";

export const PASSAGE_LENGTH = 500;
const LONGEST_HEADING = 300;

/** Offsets are UTF-16 units into the memory's text. The passages of a text cover all of it, in order. */
export interface Passage {
  start: number;
  end: number;
  /** The headings above it and, inside a table, the table's header row. `CODE_BLOCK` in a message's long block of code. */
  heading: string | null;
  page: number | null;
}

/** How good a place the gap before `at` is for a cut; 0 when it would break a character. */
function cutQuality(text: string, at: number): number {
  const before = text[at - 1]!;
  const after = text[at]!;
  if (/[\udc00-\udfff]|\p{M}|\u200d/u.test(after) || before === "\u200d" || before === "\r") return 0;
  if (before === "\n" && /^#{1,6} /.test(text.slice(at, at + 7))) return 7;
  if (before === "\n") return /\n\r?\n$/.test(text.slice(Math.max(0, at - 3), at)) ? 6 : 5;
  if ("」』”’）)\r\n".includes(after)) return 1;
  if ("。！？；".includes(before) || ("」』”）".includes(before) && "。！？".includes(text[at - 2] ?? " "))) return 4;
  if (before === " ") return ".!?".includes(text[at - 2] ?? " ") ? 4 : ",;:".includes(text[at - 2] ?? " ") ? 3 : 2;
  return "，、：".includes(before) ? 3 : 1;
}

const GAPS = /[\n 。！？；，、：」』”）]/g;

/** Aims at pieces of equal size, since a short last piece is a sentence with no context. */
function nextCut(text: string, start: number, end: number): number {
  const length = end - start;
  if (length <= PASSAGE_LENGTH) return end;
  const size = length / Math.ceil(length / PASSAGE_LENGTH);
  const earliest = start + Math.floor(size / 2);
  const latest = Math.min(start + PASSAGE_LENGTH, end - Math.floor(size / 3));
  let best = start + Math.ceil(size);
  while (best > earliest && cutQuality(text, best) === 0) best -= 1;
  if (text.codePointAt(best - 1)! > 0xffff) best -= 1;
  let bestScore = 1;
  for (const { index } of text.slice(earliest, latest).matchAll(GAPS)) {
    const at = earliest + index + 1;
    const score = cutQuality(text, at) - Math.abs(at - start - size) / size;
    if (score > bestScore) [best, bestScore] = [at, score];
  }
  return best;
}

function cutSpan(text: string, span: Passage, passages: Passage[]): void {
  for (let start = span.start; start < span.end; ) {
    const end = nextCut(text, start, span.end);
    passages.push({ ...span, start, end });
    start = end;
  }
}

export function cutPlain(text: string): Passage[] {
  const passages: Passage[] = [];
  cutSpan(text, { start: 0, end: text.length, heading: null, page: null }, passages);
  return passages;
}

interface Table {
  bodyStart: number;
  end: number;
  header: string;
}

function outline(text: string): { sections: Passage[]; tables: Table[] } {
  const sections: Passage[] = [{ start: 0, end: text.length, heading: null, page: null }];
  const tables: Table[] = [];
  const path: string[] = [];
  let hasBody = false;
  let previous = "";
  // Front matter, like a heading, says too little to stand alone.
  const bodyStart = /^---\r?\n[\s\S]{0,4000}?\n---\r?\n/.exec(text)?.[0].length ?? 0;
  const open = (start: number, change: Partial<Passage>): void => {
    const last = sections.at(-1)!;
    // A heading stays with what follows it, never alone.
    if (hasBody) sections.push({ ...last, start, ...change });
    Object.assign(last, hasBody ? { end: start } : change);
    hasBody = false;
  };
  for (const { line: whole, start: index, block: fence } of fencedLines(text)) {
    if (index < bodyStart) continue;
    const line = whole.trim();
    const heading = fence ? null : /^(#{1,6})[ \t]+(\S.*)/.exec(whole);
    const page = fence ? null : /^<!-- page (\d{1,7}) -->$/.exec(line);
    if (heading) {
      path.length = heading[1]!.length - 1;
      path.push(heading[2]!.trim());
      open(index, { heading: shorten(path.filter(Boolean).join(" > ")) });
    } else if (page) open(index, { page: Number(page[1]) });
    else if (line) hasBody = true;
    const table = tables.at(-1);
    const end = index + whole.length;
    if (table?.end === index && line.includes("|")) table.end = end;
    else if (!fence && previous.includes("|") && line.includes("--") && /^[\s|:-]+$/.test(line)) {
      tables.push({ bodyStart: end, end, header: shorten(previous) });
    }
    previous = line;
  }
  return { sections, tables };
}

function shorten(heading: string): string {
  return heading.slice(0, LONGEST_HEADING).toWellFormed();
}

export function cutMarkdown(text: string): Passage[] {
  const { sections, tables } = outline(text);
  const passages: Passage[] = [];
  for (const section of sections) cutSpan(text, section, passages);
  let next = 0;
  for (const passage of passages) {
    while (tables[next] && tables[next]!.end <= passage.start) next += 1;
    const table = tables[next];
    if (table && table.bodyStart <= passage.start) {
      passage.heading = passage.heading ? `${passage.heading} > ${table.header}` : table.header;
    }
  }
  return passages;
}

/** Stands for a heading, since the middle of a block shows no fence. */
export const CODE_BLOCK = "```";
/** A shorter block, such as a command, belongs to the sentence that introduces it. */
const LONG_BLOCK = 200;

/** What an agent says stands apart from the files and logs that it quotes. A heading holds until the next of those. */
export function cutMessage(text: string): Passage[] {
  const passages: Passage[] = [];
  let start = 0;
  const long = fencedBlocks(text, "message").filter(
    ({ isClosed, start, end, mark }) => isClosed && end - start - mark.length > LONG_BLOCK + 1,
  );
  for (const { start: blockStart, end } of [...long, { start: text.length, end: text.length }]) {
    let blockEnd = end;
    // Blank lines alone make no passage.
    while (text[blockEnd] === "\n" || text[blockEnd] === "\r") blockEnd += 1;
    const first = passages.length;
    cutSpan(text, { start, end: blockStart, heading: null, page: null }, passages);
    let heading: string | null = null;
    for (const passage of passages.slice(first)) {
      const piece = text.slice(passage.start, passage.end);
      if (!piece.startsWith("#")) passage.heading = heading;
      const last = piece.match(/(?<=^#{1,6} )\S.*/gm)?.at(-1);
      if (last) heading = shorten(last.trim());
    }
    cutSpan(text, { start: blockStart, end: blockEnd, heading: CODE_BLOCK, page: null }, passages);
    start = blockEnd;
  }
  return passages;
}
