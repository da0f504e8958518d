// Loading a real tokenizer takes longer than a whole cold search, so tokens are estimated. The costs are set a
// little above what o200k spends on real text, so that a budget errs on the safe side.

// Looking it up on each of the forms that V8 keeps strings in would be most of the loop.
const { charCodeAt } = String.prototype;

function isLower(code: number): boolean {
  return code >= 97 && code <= 122;
}

function isUpper(code: number): boolean {
  return code >= 65 && code <= 90;
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** What one UTF-16 unit adds, given the one before it and how many lower-case letters stand in a row. */
function costOf(code: number, before: number, letters: number): number {
  if (code >= 0x4e00 && code <= 0x9fff) return 1.05;
  if ((code >= 0x3040 && code <= 0x30ff) || (code >= 0xac00 && code <= 0xd7af)) return 0.85;
  if (code >= 0xd800 && code <= 0xdfff) return code < 0xdc00 ? 3 : 0;
  if (code > 127) return code < 0x800 ? 0.6 : 1.2;
  if (isLower(code)) return letters > 6 ? 0.25 : letters > 1 || isUpper(before) ? 0 : 1;
  if (isUpper(code)) return isUpper(before) ? 0.45 : 1;
  if (isDigit(code)) return isDigit(before) ? 0.35 : before === 32 ? 2 : 1;
  if (code === 32) return before > 127 ? 0.3 : 0.05;
  return code === before ? 0.25 : 0.9;
}

function spend(text: string, budget: number): { tokens: number; end: number } {
  let tokens = 0;
  let before = 0;
  let letters = 0;
  const { length } = text;
  for (let at = 0; at < length; at++) {
    const code = charCodeAt.call(text, at);
    letters = isLower(code) ? letters + 1 : 0;
    const cost = costOf(code, before, letters);
    if (tokens + cost > budget) return { tokens, end: at };
    tokens += cost;
    before = code;
  }
  return { tokens, end: text.length };
}

export function countTokens(text: string): number {
  return Math.ceil(spend(text, Number.POSITIVE_INFINITY).tokens);
}

/** The longest start of `text` that fits the budget, never ending inside a surrogate pair. */
export function fitTokens(text: string, budget: number): string {
  return text.slice(0, spend(text, Math.floor(budget)).end);
}

/** The start that fits, with a mark where it was cut. */
export function shortened(text: string, tokens: number): string {
  const start = fitTokens(text, tokens);
  return start === text ? start : `${start}…`;
}
