import { normalise, scanTerms, sieveFor } from "../../base/text/analyser.ts";
import type { Query } from "../../base/text/query.ts";
import { countTokens, fitTokens } from "../../base/text/tokens.ts";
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

const LEAD = 40;

/** Where to start so as to show the sentence with the most of the query. */
function bestStart(text: string, query: Query): number {
  const weights = new Map(query.terms.map(({ term, weight }) => [term, weight]));
  const sieve = sieveFor(query.terms);
  let best = 0;
  let most = 0;
  for (const { 0: sentence, index } of text.matchAll(/\S.*?(?:[。！？；]|[.!?](?=\s)|$)/gm)) {
    let held = 0;
    let firstWord = 0;
    scanTerms(
      normalise(sentence),
      (term, kind, start) => {
        if (kind !== "character" && weights.has(term)) firstWord ||= start + 1;
        held += weights.get(term) ?? 0;
      },
      sieve,
    );
    if (held <= most) continue;
    most = held;
    best = index + Math.min(sentence.length - 1, Math.max(0, firstWord - LEAD));
  }
  return /[\udc00-\udfff]/.test(text[best] ?? "") ? best - 1 : best;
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
