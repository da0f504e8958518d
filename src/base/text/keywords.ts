import { isCommonWord } from "./common-words.ts";
import { stemOf } from "./english.ts";
import type { Tagged, Word } from "./words.ts";

export interface Keyword {
  /** As the source first wrote it. */
  name: string;
  /** Folded, for finding it again. */
  key: string;
  weight: number;
}

const USUAL_RARITY = 10;
const KOREAN_PARTICLE = /(?<=..)(?:에서는|으로|에서|에게|까지|부터|[은는이가을를의에와과도로])$/;

let loading: Promise<Map<string, number>> | undefined;

/** The inverse document frequencies of the commoner Chinese words. Any other counts as rare. */
function loadRarities(): Promise<Map<string, number>> {
  loading ??= import("@node-rs/jieba/dict.js").then(({ idf }) => {
    const entries = new TextDecoder().decode(idf).matchAll(/^(\S+) (\d\.\d\d)/gm);
    return new Map(Array.from(entries, ([, word, rarity]) => [word!, Number(rarity)]));
  });
  return loading;
}

function candidateOf({ folded, tag }: Word): string | undefined {
  if (tag === "hangul")
    return /[다요고며서]$/.test(folded.replace(KOREAN_PARTICLE, "")) ? undefined : folded.replace(KOREAN_PARTICLE, "");
  return /^(?:n|v|j|l|i|eng|kana)/.test(tag) ? folded.toLowerCase() : undefined;
}

/** The words that say most of what a text is about: frequent in it, rare elsewhere, and early. */
export async function keywordsIn({ text, words, isJapanese }: Tagged): Promise<Keyword[]> {
  const rarities = !isJapanese && /\p{sc=Han}/u.test(text) ? await loadRarities() : undefined;
  const found = new Map<string, Keyword & { count: number }>();
  for (const word of words) {
    const key = candidateOf(word);
    if (!key || key.length < (word.tag === "eng" ? 3 : 2) || key.length > 30 || isCommonWord(key)) continue;
    const stem = word.tag === "eng" ? stemOf(key) : key;
    // Without a table, a longer word is the rarer.
    const rarity = word.tag === "eng" ? Math.min(USUAL_RARITY, 3 + key.length) : (rarities?.get(key) ?? USUAL_RARITY);
    const weight = rarity * (word.tag === "v" || /(?:ed|ly)$/.test(key) ? 0.6 : 1) * (1 + 1 / (1 + word.start / 40));
    const keyword = found.get(stem) ?? { name: text.slice(word.start, word.start + key.length), key, weight, count: 0 };
    keyword.count += 1;
    found.set(stem, keyword);
  }
  return [...found.values()]
    .map(({ name, key, weight, count }) => ({ name, key, weight: weight * count ** 0.8 }))
    .sort((a, b) => b.weight - a.weight);
}
