// Japanese writes English words by their sound, in katakana. Vowels change on the way and consonants mostly do not,
// so コンソール and "console" meet in their consonants.

const KANA_ROWS: Record<string, string> = {
  k: "カキクケコ",
  g: "ガギグゲゴ",
  s: "サシスセソザズゼゾ",
  j: "ジヂ",
  t: "タチツテト",
  d: "ダデド",
  n: "ナニヌネノンマミムメモ",
  f: "ハヒフヘホ",
  b: "バビブベボヴ",
  p: "パピプペポ",
  r: "ラリルレロ",
};
const CONSONANTS = new Map(Object.entries(KANA_ROWS).flatMap(([sound, row]) => [...row].map((kana) => [kana, sound])));

const SPELLINGS: [RegExp, string][] = [
  [/[ts]s?ion/g, "son"],
  [/ture/g, "ta"],
  [/t?ch/g, "t"],
  [/ph/g, "f"],
  [/[ts]h/g, "s"],
  [/gh|(?<=w)h/g, ""],
  [/c(?=[eiy])|z/g, "s"],
  [/[cq]/g, "k"],
  [/x/g, "ks"],
  [/d?g(?=e$|e[nrs]|y)/g, "j"],
  [/(?<=[aeiou])r+(?![aeiouyr])|re$/g, ""],
  [/l/g, "r"],
  [/v/g, "b"],
  [/h/g, "f"],
  [/m/g, "n"],
];

const withoutDoubles = (sounds: string): string => sounds.replace(/(.)\1+/g, "$1");

export function soundOfKatakana(word: string): string {
  const opening = /^[アイウエオヤユヨワ]/.test(word) ? "a" : "";
  return opening + withoutDoubles([...word].map((kana) => CONSONANTS.get(kana) ?? "").join(""));
}

/** Takes a word in lower case. */
export function soundOfEnglish(word: string): string {
  const sounds = SPELLINGS.reduce((text, [spelling, sound]) => text.replace(spelling, sound), word);
  return (/^[aeiouwy]/.test(word) ? "a" : "") + withoutDoubles(sounds.replace(/[^kgsjtdnfbpr]/g, ""));
}
