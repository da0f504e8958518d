import { isFillerWord } from "../../base/text/fillers.ts";
import type { Searcher } from "../../memory/keyword-index/reader.ts";
import { rarity } from "../search/vocabulary.ts";
import type { Sentence } from "./sentences.ts";
import { REACH } from "./weights.ts";
import type { Words } from "./words.ts";

const SHARPNESS = 1.5;

/**
 * By term, how far the best passages agree on it, where the prompt lacks it. A prompt seldom names the function or the
 * cause that it needs, but the passages that it finds name them again and again.
 */
export async function themeOf(
  searcher: Searcher,
  { places }: Words,
  passages: { promise: number; sentences: Sentence[] }[],
): Promise<Map<number, number>> {
  const held = new Map<number, { weight: number; holders: number; last: number }>();
  for (const [at, { promise, sentences }] of passages.entries()) {
    const chance = Math.exp(SHARPNESS * promise);
    for (const { terms } of sentences) {
      for (const term of terms) {
        const known = held.get(term);
        if (!known) held.set(term, { weight: chance, holders: 1, last: at });
        else if (known.last !== at)
          [known.weight, known.holders, known.last] = [known.weight + chance, known.holders + 1, at];
      }
    }
  }
  const shared = [...held]
    .filter(([term, { holders }]) => holders > 1 && !places.has(term) && !isFillerWord(term))
    .map(([term, { weight, holders }]) => ({ term, weight: weight * (1 - 1 / holders) }))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, REACH.theme);
  const lists = await searcher.lookUp(shared.map(({ term }) => term));
  const total = Math.max(searcher.table.passages, REACH.smallestStore);
  return new Map(shared.map(({ term, weight }, at) => [term, weight * rarity(lists[at]!.frequency, total)]));
}
