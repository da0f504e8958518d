/** Removes whole `<tag>…</tag>` blocks, but not a tag that is only mentioned, unclosed or in backticks. */
export function withoutBlocks(text: string, openingTags: RegExp): string {
  let kept = "";
  let from = 0;
  const unclosed = new Set<string>();
  for (const { 1: tag = "", index } of text.includes("</") ? text.matchAll(openingTags) : []) {
    if (index < from || unclosed.has(tag) || text[index - 1] === "`") continue;
    const end = text.indexOf(`</${tag}>`, index);
    if (end < 0) unclosed.add(tag);
    else [kept, from] = [kept + text.slice(from, index), end + tag.length + 3];
  }
  return from === 0 ? text : (kept + text.slice(from)).trim();
}

/** What haima injected into a conversation must not come back as something said. */
export function withoutInjected(text: string): string {
  // Gemini CLI and Qwen Code escape it.
  const plain = text.includes("&lt;/haima&gt;") ? text.replace(/(?<!`)&lt;(\/?haima)&gt;/g, "<$1>") : text;
  const kept = withoutBlocks(plain, /<(haima)[\s>]/g);
  return kept === plain ? text : kept;
}

/** What stands between the first `<tag …>` and the last `</tag>`. */
export function insideTag(text: string, tag: string): string | undefined {
  const opening = new RegExp(`<${tag}(?:\\s[^>]{0,2000})?>`).exec(text);
  const end = text.lastIndexOf(`</${tag}>`);
  return opening && end > opening.index ? text.slice(opening.index + opening[0].length, end).trim() : undefined;
}
