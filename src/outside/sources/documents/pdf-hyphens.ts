import { joinWords } from "./pdf-lines.ts";

/** Words that English writes with a hyphen after or before them, and seldom breaks a longer word at. */
const OPENS_COMPOUND =
  /^(?:self|well|non|high|low|long|short|full|half|cross|real|third|first|second|two|three|open|so)$/;
const ENDS_COMPOUND =
  /^(?:based|known|level|scale|specific|related|oriented|driven|free|like|term|up|off|of|to|the|and|year|day)$/;
const WORDS = /\p{L}+(?:-\p{L}+)*/gu;

export const BROKEN_END = /[\p{L}\d][-\u2010\u00ad]$/u;

/** Joins wrapped lines. Whether a hyphen at the break belongs to the word is told from the rest of the document. */
export function unwrapper(lines: string[]): (before: string, after: string) => string {
  let known: Set<string> | undefined;
  const wordsOf = (line: string, at: number): string[] =>
    (line.toLowerCase().match(WORDS) ?? []).slice(
      BROKEN_END.test(lines[at - 1]?.slice(-2) ?? "") ? 1 : 0,
      BROKEN_END.test(line.slice(-2)) ? -1 : undefined,
    );
  return (before, after) => {
    if (!BROKEN_END.test(before.slice(-2))) return joinWords(before, after);
    const joined = before.slice(0, -1) + after;
    if (before.endsWith("\u00ad")) return joined;
    const [, hyphen, head = ""] = /(-?)(\p{L}*).$/u.exec(before.slice(-60))!;
    const tail = /^\p{L}*(-?)/u.exec(after)!;
    const [first, second] = [head.toLowerCase(), tail[0].replace("-", "").toLowerCase()];
    // In "pre- and post-war" the hyphen waits for a later word.
    if (/^(?:and|or|und|oder)\s/.test(after)) return `${before} ${after}`;
    known ??= new Set(lines.flatMap(wordsOf));
    if (head && second && known.has(first + second)) return joined;
    const isWord = (word: string): boolean => word.length > 3 && known!.has(word);
    const isCompound =
      hyphen ||
      known.has(`${first}-${second}`) ||
      OPENS_COMPOUND.test(first) ||
      ENDS_COMPOUND.test(second) ||
      (isWord(first) && isWord(second));
    return /\p{L}\p{Ll}$/u.test(head) && /^\p{Ll}{2}/u.test(after) && !isCompound ? joined : before + after;
  };
}
