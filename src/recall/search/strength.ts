import { DEFAULT_IMPORTANCE } from "../../memory/memories/memory.ts";
import { byScore, type Hit } from "./hit.ts";

/** Importance moves a score by at most a tenth either way. */
const IMPORTANCE = 0.2;
/** Being shown makes being shown likelier, so use counts for little, and only once it is a habit. */
const USE = 0.01;
const HABIT = 20;

export function strengthen(hits: Hit[]): Hit[] {
  if (hits.length < 2) return hits;
  for (const hit of hits) {
    const { timesShown, memory } = hit.passage;
    const use = Math.min(1, Math.log10(Math.max(1, timesShown / HABIT)));
    hit.parts.strength_boost = 1 + IMPORTANCE * (memory.importance - DEFAULT_IMPORTANCE) + USE * use;
    hit.score *= hit.parts.strength_boost;
  }
  return hits.sort(byScore);
}
