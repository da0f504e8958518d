// Loading a real tokenizer takes longer than a whole cold search, so tokens are estimated. The costs are set a
// little above what o200k spends on real text, so that a budget errs on the safe side.
const PIECES =
  /(\p{sc=Han}+)|([\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}ー]+)|([A-Z]?[a-z]+)|([A-Z]+|\d+)|( +)|(\s+)|([!-/:-@[-`{-~]+)|[\s\S]/gu;

function costOf([piece, han, syllables, word, code, spaces, breaks, marks]: RegExpExecArray): number {
  if (han) return han.length * 1.1;
  if (syllables) return syllables.length * 0.9;
  if (word) return Math.max(1, word.length / 6);
  if (code) return Math.ceil(code.length / 2.5);
  if (spaces) return spaces.length === 1 ? 0.05 : 1;
  if (breaks) return Math.ceil(breaks.length / 4);
  if (marks) return Math.max(1, marks.length * 0.7);
  return piece.length === 2 ? 3 : 1;
}

export function countTokens(text: string): number {
  let tokens = 0;
  for (const piece of text.matchAll(PIECES)) tokens += costOf(piece);
  return Math.ceil(tokens);
}

/** The longest start of `text` that fits the budget, never ending inside a surrogate pair. */
export function fitTokens(text: string, budget: number): string {
  let left = budget;
  for (const piece of text.matchAll(PIECES)) {
    const cost = costOf(piece);
    if (cost > left) {
      const end = piece.index + Math.floor((piece[0].length * Math.floor(left)) / Math.ceil(cost));
      return text.slice(0, end > 0 && text.codePointAt(end - 1)! > 0xffff ? end - 1 : end);
    }
    left -= cost;
  }
  return text;
}
