import { countTokens } from "../../base/text/tokens.ts";
import { sonarLine } from "../../memory/memories/sonar.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Excerpt } from "./excerpts.ts";
import type { Hit } from "./hit.ts";

/** For a search: one line for each memory that was hit, as far as the budget goes. `more` is how many did not fit. */
export async function skim(
  { db, caller }: Context,
  hits: Hit[],
  budget: number,
): Promise<{ excerpts: Excerpt[]; more: number }> {
  const best = hits.filter(
    (hit, at) => hits.findIndex(({ passage }) => passage.memory.id === hit.passage.memory.id) === at,
  );
  const excerpts: Excerpt[] = [];
  let left = budget;
  for (const hit of best) {
    const { id, state } = hit.passage.memory;
    const [memory] = await listMemories(db, caller, { ids: [id], states: [state] });
    if (!memory) continue;
    const text = await sonarLine(memory);
    left -= countTokens(text);
    if (left < 0) break;
    excerpts.push({ hit, text, start: hit.passage.start, isCut: false });
  }
  return { excerpts, more: best.length - excerpts.length };
}
