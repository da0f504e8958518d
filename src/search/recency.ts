import { termsOf } from "../text/analyser.ts";
import { withoutCurrent } from "../text/periods.ts";
import { parseQuery, type Query } from "../text/query.ts";
import { byScore, type Hit } from "./hit.ts";
import { labelsOf } from "./keywords/build.ts";

/** How many of the best hits are considered. A value that changed often has many versions. */
export const RECENCY_DEPTH = 50;

const DAY_MS = 86_400_000;
const HALF_LIFE_DAYS = 30;
/** A version may be worded less like the question than the best hit is, but not this much less. */
const LEAST_PEER_SCORE = 0.5;
/** Among hits that are not plainly versions of one statement, age only settles close calls. */
const CLOSE_CALL = 0.1;
const CUE_WEIGHT = 0.2;

/** The query of a question about the present. "Now" counts for little, as every old value was once announced with it. */
export function aboutNow(text: string): Query {
  const query = parseQuery(text);
  const rest = new Set(
    parseQuery(withoutCurrent(text)).terms.flatMap(({ term, isContent }) => (isContent ? term : [])),
  );
  for (const term of rest.size > 0 ? query.terms : []) {
    if (term.isContent && !rest.has(term.term))
      Object.assign(term, { weight: term.weight * CUE_WEIGHT, isContent: false });
  }
  return query;
}

function boosted(hit: Hit, factor: number): Hit {
  return { ...hit, score: hit.score * factor, parts: { ...hit.parts, recency_boost: factor } };
}

/** `--recency W`: that share of each score decays with age, counted back from the newest hit. */
export function weighByAge(hits: Hit[], weight: number): Hit[] {
  const newest = Math.max(...hits.map((hit) => hit.passage.memory.time));
  const freshness = (hit: Hit): number => 1 / (1 + (newest - hit.passage.memory.time) / DAY_MS / HALF_LIFE_DAYS);
  return hits.map((hit) => boosted(hit, 1 - weight + weight * freshness(hit))).sort(byScore);
}

/** The hits that hold every word of the question that the best one holds: statements about the same thing. */
function versionsOfBest(hits: Hit[], query: Query): { versions: Hit[]; coverage: number } {
  // Pairs of characters also span two words, and so depend on the wording.
  const asked = query.terms.filter(({ isContent, kind }) => isContent && kind !== "pair").map(({ term }) => term);
  const termsIn = ({ passage }: Hit): Set<number> => new Set(termsOf(`${passage.text}\n${labelsOf(passage)}`));
  const inBest = termsIn(hits[0]!);
  const subject = asked.filter((term) => inBest.has(term));
  const versions = hits.filter((hit) => {
    if (hit.score < hits[0]!.score * LEAST_PEER_SCORE) return false;
    const held = termsIn(hit);
    return subject.every((term) => held.has(term));
  });
  return { versions, coverage: subject.length / Math.max(1, asked.length) };
}

/** Hands the hits' own scores out again in a new order, so that scores still fall down the list. */
export function inOrder(hits: Hit[], order: Hit[], part: string): Hit[] {
  return order.map((hit, rank) => {
    const { score } = hits[rank]!;
    return { ...hit, score, parts: { ...hit.parts, [part]: hit.score > 0 ? score / hit.score : 1 } };
  });
}

/**
 * Puts first what held at a moment: of the statements about the thing asked, the last one made before `until`.
 * Boosting all that is new would instead lift fresh notes about other things.
 */
export function latestFirst(hits: Hit[], query: Query, until: number, leastCoverage = 0.6): Hit[] {
  if (hits.length < 2) return hits;
  const timeOf = (hit: Hit): number => hit.passage.memory.time;
  const { versions, coverage } = versionsOfBest(hits, query);
  const made = coverage >= leastCoverage ? versions.filter((hit) => timeOf(hit) < until) : [];
  const [latest] = made.sort((a, b) => timeOf(b) - timeOf(a) || byScore(a, b));
  const rest = hits.filter((hit) => hit !== latest);
  const order = until === Number.POSITIVE_INFINITY ? weighByAge(rest, CLOSE_CALL) : rest;
  return inOrder(hits, latest ? [latest, ...order] : order, "recency_boost");
}
