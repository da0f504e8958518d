import { existsSync, readFileSync } from "node:fs";
import { packagePath } from "../package.ts";

export interface Meaning {
  text: string;
  /** 1 for the likeliest. */
  likelihood: number;
}

const NEWLINE = 10;
const TAB = 9;

/** Sorted lines of a key, a tab and its meanings, written by scripts/dictionary.ts. They are searched unparsed. */
let lines: Buffer | undefined;

/** Source that has not been built has no dictionary. */
const read = (path: string): Buffer => (existsSync(path) ? readFileSync(path) : Buffer.alloc(0));

/**
 * The key is a folded Chinese or Japanese word, English stems with spaces between them, or `~` and a loanword's sound.
 */
export function meaningsOf(key: string): Meaning[] {
  lines ??= read(packagePath("dist", "dictionary.txt"));
  for (let low = 0, high = lines.length; low < high; ) {
    const middle = (low + high) >>> 1;
    const start = middle === 0 ? 0 : lines.lastIndexOf(NEWLINE, middle - 1) + 1;
    const tab = lines.indexOf(TAB, start);
    const end = lines.indexOf(NEWLINE, tab);
    const found = lines.toString("utf8", start, tab);
    if (found < key) low = end + 1;
    else if (found > key) high = start;
    else {
      const meanings = lines.toString("utf8", tab + 1, end).split("|");
      return meanings.map((meaning) => ({ text: meaning.slice(1), likelihood: Number(meaning[0]) / 9 }));
    }
  }
  return [];
}
