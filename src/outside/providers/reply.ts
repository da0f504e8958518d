const MOST_TRIES = 20;

/** Some templates open the thinking block themselves, and a reply that ran out of tokens never closes it. */
export function withoutThinking(reply: string): string {
  return reply
    .replace(/^[\s\S]*?<\/think(?:ing)?>/, "")
    .replace(/^\s*<think(?:ing)?>[\s\S]*/, "")
    .trim();
}

/** Where the bracket at `start` closes, or -1. */
function endOfValue(text: string, start: number): number {
  const tokens = /"(?:[^"\\]|\\.)*"?|[[\]{}]/gs;
  tokens.lastIndex = start;
  let depth = 0;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (token[0] === "[" || token[0] === "{") depth++;
    else if (!token[0].startsWith('"') && --depth === 0) return tokens.lastIndex;
  }
  return -1;
}

/**
 * The JSON object or array in a model's reply, whatever thinking, fence or prose surrounds it: the longest, if there
 * are several. Undefined if there is none or it was cut off; a whole part of a broken value is not an answer.
 */
export function jsonIn(reply: string): unknown {
  const text = withoutThinking(reply);
  const opening = /[[{]/g;
  let best: { length: number; value: unknown } | undefined;
  for (let tries = 0, match = opening.exec(text); match && tries < MOST_TRIES; tries++, match = opening.exec(text)) {
    const end = endOfValue(text, match.index);
    if (end < 0) return undefined;
    opening.lastIndex = end;
    const length = end - match.index;
    if (best && best.length >= length) continue;
    try {
      best = { length, value: JSON.parse(text.slice(match.index, end)) };
    } catch {
      // Brackets in prose.
    }
  }
  return best?.value;
}
