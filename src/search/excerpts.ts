import { highlights } from "../text/highlight.ts";
import type { Query } from "../text/query.ts";
import { countTokens, fitTokens } from "../text/tokens.ts";
import type { Hit } from "./hit.ts";

/** A smaller remainder would hold a fragment that proves nothing. */
const SHORTEST_USEFUL = 30;

export interface Excerpt {
  hit: Hit;
  /** A verbatim slice of the memory, from `start`. */
  text: string;
  start: number;
  isCut: boolean;
}

/** Where the sentence with the most matches begins. */
function bestStart(text: string, query: Query): number {
  const ranges = highlights(text, query);
  let [best, most] = [0, 0];
  for (const { 0: sentence, index } of text.matchAll(/\S.*?(?:[。！？；]|[.!?](?=\s)|$)/gm)) {
    const inside = ranges.filter(([start]) => start >= index && start < index + sentence.length);
    const matched = inside.reduce((sum, [start, end]) => sum + end - start, 0);
    if (matched <= most) continue;
    const lead = Math.max(index, inside[0]![0] - 40);
    [best, most] = [/[\udc00-\udfff]/.test(text[lead]!) ? lead + 1 : lead, matched];
  }
  return best;
}

/** Whole passages while they fit; then as much of the next one's best part as is left. */
export function fitBudget(hits: Hit[], query: Query, budget: number): Excerpt[] {
  const excerpts: Excerpt[] = [];
  let left = budget;
  for (const hit of hits) {
    const whole = hit.passage.text.trim();
    const start = hit.passage.start + hit.passage.text.length - hit.passage.text.trimStart().length;
    const cost = countTokens(whole);
    if (cost <= left) {
      excerpts.push({ hit, text: whole, start, isCut: false });
      left -= cost;
      continue;
    }
    if (left >= SHORTEST_USEFUL || excerpts.length === 0) {
      const from = bestStart(whole, query);
      excerpts.push({ hit, text: fitTokens(whole.slice(from), left), start: start + from, isCut: true });
    }
    break;
  }
  return excerpts;
}
