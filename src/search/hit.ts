import type { StoredPassage } from "../memories/passages.ts";

export interface Hit {
  passage: StoredPassage;
  score: number;
  /** For `--explain`: the parts that were added, and under names that end in `_boost` those that multiplied. */
  parts: Record<string, number>;
}

/** Best first; among equals, the one stored later. */
export function byScore(a: Hit, b: Hit): number {
  return b.score - a.score || b.passage.num - a.passage.num;
}
