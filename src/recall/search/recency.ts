import { normalise, scanTerms, sieveFor } from "../../base/text/analyser.ts";
import { type Span, withoutCurrent } from "../../base/text/periods.ts";
import { parseQuery, type Query, type QueryTerm } from "../../base/text/query.ts";
import { labelsOf } from "../../memory/keyword-index/build.ts";
import { byScore, type Hit } from "./hit.ts";

/** How many hits may be considered. A value that changed often has many versions. */
export const RECENCY_DEPTH = 50;

const DAY_MS = 86_400_000;
const HALF_LIFE_DAYS = 30;
/** A version may be worded less like the question than the best hit is, but not this much less. */
const LEAST_PEER_SCORE = 0.5;
/** Among hits that are not plainly versions of one statement, age only settles close calls. */
export const CLOSE_CALL = 0.1;
/** A best hit that holds less of the question than this does not show what is being asked about. */
const LEAST_COVERAGE = 0.6;
const CUE_WEIGHT = 0.2;

/** The query of a question about the present. "Now" counts for little, as every old value was once announced with it. */
export function aboutNow(query: Query): Query {
  const rest = new Set(
    parseQuery(withoutCurrent(query.text)).terms.flatMap(({ term, isContent }) => (isContent ? term : [])),
  );
  if (rest.size === 0) return query;
  const terms = query.terms.map((term) =>
    term.isContent && !rest.has(term.term) ? { ...term, weight: term.weight * CUE_WEIGHT, isContent: false } : term,
  );
  return { ...query, terms };
}

function boosted(hit: Hit, factor: number): Hit {
  return { ...hit, score: hit.score * factor, parts: { ...hit.parts, recency_boost: factor } };
}

/** `--recency W`: that share of each score decays with age, counted back from the newest hit. */
export function weighByAge(hits: Hit[], weight: number): Hit[] {
  const newest = Math.max(...hits.map(timeOf));
  const freshness = (hit: Hit): number => 1 / (1 + (newest - timeOf(hit)) / DAY_MS / HALF_LIFE_DAYS);
  return hits.map((hit) => boosted(hit, 1 - weight + weight * freshness(hit))).sort(byScore);
}

function timeOf(hit: Hit): number {
  return hit.passage.memory.time;
}

function latestOf(hits: Hit[]): Hit | undefined {
  return hits.toSorted((a, b) => timeOf(b) - timeOf(a) || byScore(a, b))[0];
}

/** Pairs of characters are left out: they also span two words, and so depend on the wording. */
export function askedWords({ terms }: Query): QueryTerm[] {
  return terms.filter(({ isContent, kind }) => isContent && kind !== "pair");
}

/** The words that a question asks about, and those of them that each hit holds. */
function wordsHeld(hits: Hit[], query: Query, withSpeaker: boolean): { asked: number[]; held: number[][] } {
  const words = askedWords(query);
  const asked = words.map(({ term }) => term);
  const sieve = sieveFor(words);
  const held = hits.map(({ passage }) => {
    const found = new Set<number>();
    const text = `${passage.text}\n${passage.memory.speaker && !withSpeaker ? "" : labelsOf(passage)}`;
    scanTerms(normalise(text), (term) => found.add(term), sieve);
    return asked.filter((term) => found.has(term));
  });
  return { asked, held };
}

/** Hands the hits' own scores out again in a new order, so that scores still fall down the list. */
export function inOrder(hits: Hit[], order: Hit[], part: string): Hit[] {
  return order.map((hit, rank) => {
    const { score } = hits[rank]!;
    return { ...hit, score, parts: { ...hit.parts, [part]: hit.score > 0 ? score / hit.score : 1 } };
  });
}

/**
 * Puts first the newest statement about the thing asked: one that holds all the question's words that the best hit
 * does. Boosting all that is new would instead lift fresh notes about other things.
 */
export function latestFirst(hits: Hit[], query: Query): Hit[] {
  if (hits.length < 2) return hits;
  const peers = hits.filter((hit) => hit.score >= hits[0]!.score * LEAST_PEER_SCORE);
  const { asked, held } = wordsHeld(peers, query, true);
  const subject = held[0]!;
  const versions = peers.filter((_, rank) => subject.every((term) => held[rank]!.includes(term)));
  const latest = subject.length >= asked.length * LEAST_COVERAGE ? latestOf(versions) : undefined;
  const rest = weighByAge(
    hits.filter((hit) => hit !== latest),
    CLOSE_CALL,
  );
  return inOrder(hits, latest ? [latest, ...rest] : rest, "recency_boost");
}

/**
 * Puts first what held in a period: a statement with every word of the question, made then or else last before. The
 * preference for the period alone would favour whatever else was said in it.
 */
export function answerForPeriodFirst(hits: Hit[], query: Query, spans: Span[]): Hit[] {
  // What people say of their own doings comes after the event, so such a question is left to the ranker.
  const { held, asked } = wordsHeld(hits, query, false);
  const statements = hits.filter((_, rank) => asked.length > 0 && held[rank]!.length === asked.length);
  const newest = Math.max(...hits.map(timeOf));
  const { to } = spans.find(({ from }) => from <= newest) ?? spans[0]!;
  const answer =
    statements.find((hit) => spans.some((span) => timeOf(hit) >= span.from && timeOf(hit) < span.to)) ??
    latestOf(statements.filter((hit) => timeOf(hit) < to));
  if (!answer || answer === hits[0]) return hits;
  return inOrder(hits, [answer, ...hits.filter((hit) => hit !== answer)], "recency_boost");
}
