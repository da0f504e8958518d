import { withoutRadicals } from "../../../base/text/variants.ts";
import { raised } from "./markdown.ts";
import { overprinted, withColumns, withoutOverprints, withoutVerticalForms } from "./pdf-glyphs.ts";

/** A piece of text as PDF.js reports it. */
export interface TextItem {
  str: string;
  dir: string;
  width: number;
  height: number;
  transform: number[];
}

/** Text on one baseline with no wide gap in it. Positions are in points, along the direction of writing. */
export interface Span {
  text: string;
  start: number;
  end: number;
}

export interface Line {
  spans: Span[];
  /** Falls from one line to the next. */
  baseline: number;
  /** Of most of the line, so that a large initial does not make a heading. */
  size: number;
}

/** In font sizes. */
const WORD_GAP = 0.15;
const CELL_GAP = 1.2;

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\u30fc\uff00-\uffef]/u;

/** Chinese and Japanese put no space between words, so a break beside one of their characters adds none. */
export function joinWords(before: string, after: string): string {
  const tight = before === "" || WIDE.test(before.slice(-2)) || WIDE.test(after.slice(0, 1));
  return before + (tight ? "" : " ") + after;
}

/** CJK fonts often map a character to the radical that shares its glyph. */
function characters(text: string): string {
  return withoutVerticalForms(withoutRadicals(text)).replaceAll("\0", "");
}

/** Groups a page's text into lines, in the order that it was drawn, which keeps columns apart. */
export function linesOf(items: TextItem[]): Line[] {
  const lines: Line[] = [];
  let spaced = false;
  let longest = 0;
  for (const item of withColumns(withoutOverprints(items))) {
    const text = characters(item.str);
    if (!text.trim()) {
      spaced ||= text !== "";
      continue;
    }
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = item.transform;
    const vertical = item.dir === "ttb";
    const angle = Math.atan2(b, a) - (vertical ? Math.PI / 2 : 0);
    const start = x * Math.cos(angle) + y * Math.sin(angle);
    const baseline = y * Math.cos(angle) - x * Math.sin(angle);
    const size = Math.round(Math.hypot(c, d) * 2) / 2;
    const span = { text, start, end: start + Math.abs(vertical ? item.height : item.width) };

    const line = lines.at(-1);
    if (!line || Math.abs(line.baseline - baseline) > Math.max(size, line.size) * 0.6) {
      lines.push({ spans: [span], baseline, size });
      longest = text.length;
    } else {
      const last = line.spans.at(-1)!;
      const gap = (start - last.end) / size;
      // A list's bullet or number stands as far from its text as a cell does.
      const marker = line.spans.length === 1 && /^(?:[^\p{L}\p{N}]|\(?\w{1,3}[.)、])$/u.test(last.text);
      const isRaised = size < line.size && baseline - line.baseline > line.size / 5;
      // An exponent's sign and digits may be drawn apart.
      const opens = isRaised && !/\^[+−–-]$/.test(last.text.slice(-2));
      if (gap > CELL_GAP && !marker) line.spans.push(span);
      else {
        const again = overprinted(last.text, text, span.end - start, last.end - start);
        if (again > 0) last.text += text.slice(again);
        else if (spaced || gap > WORD_GAP) last.text = marker ? `${last.text} ${text}` : joinWords(last.text, text);
        else last.text += opens ? raised(text) : text;
        last.end = Math.max(last.end, span.end);
      }
      if (text.length > longest) Object.assign(line, { size, baseline });
      longest = Math.max(longest, text.length);
    }
    spaced = false;
  }
  return lines;
}
