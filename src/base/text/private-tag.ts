/** A build file's `<Private>true</Private>` is a setting, and keeps nothing back. */
const TAG = /<private>(?:true|false)<\/private>|<(\/?)private(?:\s[^<>]{0,200})?>/gi;

/** In backticks of its own, the tag is being talked about. */
function isMentioned(text: string, from: number, to: number): boolean {
  if (text[from - 1] !== "`" || text[to] !== "`") return false;
  const line = text.slice(Math.max(0, from - 500), from).replace(/^[\s\S]*\n/, "");
  return line.split("`").length % 2 === 0;
}

/**
 * The text without what stands in `<private>` tags, and the lines on which something was taken out. An unclosed tag
 * hides the rest, and nested tags hide all up to the outer end. `mark` is left in each one's place.
 */
export function withoutPrivate(text: string, mark: string = ""): { text: string; lines: number[] } {
  const lines: number[] = [];
  let [kept, from, depth, line] = ["", 0, 0, 1];
  for (const { 0: tag, 1: slash, index } of text.matchAll(TAG)) {
    const end = index + tag.length;
    if (slash === undefined || (depth === 0 && (slash || isMentioned(text, index, end)))) continue;
    if (depth === 0) {
      const before = text.slice(from, index);
      line += before.split("\n").length - 1;
      lines.push(line);
      kept += before + mark;
    }
    depth += slash ? -1 : 1;
    from = kept.endsWith(" ") && text[end] === " " ? end + 1 : end;
  }
  if (lines.length === 0) return { text, lines };
  return { text: depth > 0 || from === text.length ? kept.trimEnd() : kept + text.slice(from), lines };
}
