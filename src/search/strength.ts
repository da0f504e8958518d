import type { Db } from "../db/database.ts";
import { DEFAULT_IMPORTANCE } from "../memories/memory.ts";
import { usesOf } from "../memories/uses.ts";
import { byScore, type Hit } from "./hit.ts";

/** Importance moves a score by at most a tenth either way. */
const IMPORTANCE = 0.2;
/** Being shown makes being shown likelier, so use counts for little, and only once it is a habit. */
const USE = 0.01;
const HABIT = 20;

export async function strengthen(db: Db, hits: Hit[]): Promise<Hit[]> {
  if (hits.length < 2) return hits;
  const uses = await usesOf(
    db,
    hits.map((hit) => hit.passage.memory.id),
  );
  for (const hit of hits) {
    const { id, importance } = hit.passage.memory;
    const use = Math.min(1, Math.log10(Math.max(1, (uses.get(id)?.count ?? 0) / HABIT)));
    hit.parts.strength_boost = 1 + IMPORTANCE * (importance - DEFAULT_IMPORTANCE) + USE * use;
    hit.score *= hit.parts.strength_boost;
  }
  return hits.sort(byScore);
}
