const OTHER = 1;
export const LETTER = 2;
export const UNSPACED = 3;
export const SENTENCE_END = 4;
/** Invisible, and no break between the characters around it. */
export const UNSEEN = 5;

const UNSPACED_SCRIPTS = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Bopo}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}ー]/u;

/** What a character is to the analyser. */
export function classOfCharacter(char: string): number {
  if (UNSPACED_SCRIPTS.test(char) || /\p{Emoji_Presentation}/u.test(char)) return UNSPACED;
  if (/[\u00ad\u200b\u2060\ufeff]|\p{Variation_Selector}/u.test(char)) return UNSEEN;
  if (/[\p{L}\p{N}\p{M}]/u.test(char)) return LETTER;
  return "。!?;\n".includes(char) ? SENTENCE_END : OTHER;
}
