import type { StoredPassage } from "../../memory/memories/passages.ts";
import type { Features, Genre } from "./features.ts";
import type { Held } from "./vocabulary.ts";

/** What the ranker knows of a passage that was found by its words. */
export interface Match {
  genre: Genre;
  features: Features;
  held: Held;
  /** It shares a word with the query, or most of its characters, and not just a stray one. */
  isEvidence: boolean;
}

export interface Hit {
  passage: StoredPassage;
  score: number;
  match?: Match;
  /** For `--explain`: what later stages added, and under names that end in `_boost` what they multiplied by. */
  parts: Record<string, number>;
  /** How many near-copies were folded into it. */
  copies?: number;
  /** The time of the latest among it and them. */
  latest?: number;
}

/** Best first; among equals, the one stored later. */
export function byScore(a: Hit, b: Hit): number {
  return b.score - a.score || b.passage.num - a.passage.num;
}
