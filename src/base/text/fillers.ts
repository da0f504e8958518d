import { foldInPlace } from "./fold.ts";
import { ENGLISH_FILLERS, UNSPACED_FILLERS } from "./tables/fillers.ts";

const FILLER_WORDS = new Set(ENGLISH_FILLERS);
const FILLER_RUNS = new RegExp(UNSPACED_FILLERS.join("|"), "g");

export function isFillerWord(term: number): boolean {
  return FILLER_WORDS.has(term);
}

/** Marks each UTF-16 unit of normalised text that belongs to a Chinese, Japanese or Korean filler. */
export function fillerMask(normalised: string): Uint8Array {
  const mask = new Uint8Array(normalised.length);
  for (const { 0: filler, index } of foldInPlace(normalised).matchAll(FILLER_RUNS))
    mask.fill(1, index, index + filler.length);
  return mask;
}
