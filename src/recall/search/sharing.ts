import { indexReaderOf } from "../../memory/keyword-index/reader.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import { fetchPassages, filterPassages, type StoredPassage } from "../../memory/memories/passages.ts";
import type { Context } from "../../store/runtime/context.ts";
import { affordable, rarity } from "./vocabulary.ts";

const POSTINGS = 10_000;
const MOST_TRIED = 2_000;
/** In a smaller one, every word that occurs at all would seem common. */
const SMALLEST_STORE = 1_000;

/** By passage. It is all zeros between uses, none of which awaits. */
let held = new Float32Array();

/**
 * Up to `count` passages outside conversations that hold at least `share` of these terms, rare ones counting most.
 * Mostly there are none, and the index alone tells so, at a fraction of the cost of a search.
 */
export async function passagesSharing(
  context: Context,
  terms: number[],
  share: number,
  filter: MemoryFilter,
  count: number,
): Promise<StoredPassage[]> {
  const nums = await indexReaderOf(context).read(async (searcher) => {
    const lists = (await searcher.lookUp(terms)).sort((a, b) => a.frequency - b.frequency);
    const chosen = affordable(
      lists.map((list) => ({ list })),
      POSTINGS,
    ).map(({ list }) => list);
    await searcher.load(chosen);
    const { group, length, passages, end } = searcher.table;
    if (held.length < end) held = new Float32Array(end * 2);
    const touched: number[] = [];
    let whole = 0;
    for (const list of chosen) {
      const value = rarity(list.frequency, Math.max(passages, SMALLEST_STORE));
      const postings = list.decode();
      whole += value;
      for (let at = 0; at < postings.length; at += 2) {
        if (held[postings[at]!] === 0) touched.push(postings[at]!);
        held[postings[at]!]! += value;
      }
    }
    const enough = touched.filter((num) => held[num]! >= share * whole && group[num] === 0);
    enough.sort((a, b) => held[b]! - held[a]! || length[a]! - length[b]! || b - a);
    for (const num of touched) held[num] = 0;
    return enough.slice(0, MOST_TRIED);
  });
  const { db, caller } = context;
  const passing = new Set(nums.length > count ? await filterPassages(db, caller, filter, nums) : nums);
  const best = nums.filter((num) => passing.has(num)).slice(0, count);
  return best.length > 0 ? fetchPassages(db, caller, filter, best) : [];
}
