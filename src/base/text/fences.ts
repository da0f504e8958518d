/** A fenced block of code. Offsets are UTF-16 units, and each is the start of a line or the end of the text. */
export interface Fenced {
  start: number;
  end: number;
  /** The backticks or tildes that opened it, and the language that they named. */
  mark: string;
  language: string;
  isClosed: boolean;
}

const FENCE = /^[ \t>]*(?:[-*+] +)?(`{3,}(?=[^`]*$)|~{3,})(.*)/;
const LINE = /[^\n]*\n|[^\n]+/g;

export function isFence(line: string): boolean {
  return FENCE.test(line);
}

/**
 * The fenced blocks of a text, in order. A `file` follows Markdown's rules. In a `message`, people and agents quote whole
 * files with no longer fence around them, so a fence that names a language nests, and one may end a file's last line.
 */
export function fencedBlocks(text: string, as: "file" | "message" = "file"): Fenced[] {
  const blocks: Fenced[] = [];
  if (!/```|~~~/.test(text)) return blocks;
  let [depth, document] = [0, -1];
  for (const { 0: line, index: start } of text.matchAll(LINE)) {
    const [, mark, rest = ""] = FENCE.exec(line) ?? [];
    const [language, open] = [rest.trim(), blocks.at(-1)];
    if (mark && depth === 0) {
      if (document < 0 && /^(?:md|markdown)$/.test(language)) document = blocks.length;
      blocks.push({ start, end: text.length, mark, language, isClosed: false });
      depth = 1;
      continue;
    }
    if (mark?.startsWith(open!.mark)) depth += !language ? -1 : Number(as === "message");
    else if (as === "message" && (depth > 0 || document >= 0) && /^[^`]+```\r?\n?$/.test(line)) {
      // That closes the whole file, whatever fences it held.
      if (document >= 0) blocks.length = document + 1;
      [depth, document] = [0, -1];
    } else continue;
    if (depth === 0) Object.assign(blocks.at(-1)!, { end: start + line.length, isClosed: true });
  }
  return blocks;
}

/** Each line with its line end, and the block that it is part of, fences included. */
export function* fencedLines(
  text: string,
  as?: "file" | "message",
): Iterable<{ line: string; start: number; block?: Fenced }> {
  const blocks = fencedBlocks(text, as);
  let next = 0;
  for (const { 0: line, index: start } of text.matchAll(LINE)) {
    if (start >= (blocks[next]?.end ?? Infinity)) next += 1;
    yield { line, start, block: start >= (blocks[next]?.start ?? Infinity) ? blocks[next] : undefined };
  }
}
