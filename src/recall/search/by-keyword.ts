import pLimit from "p-limit";
import type { Query } from "../../base/text/query.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { indexReaderOf, type Searcher } from "../../memory/keyword-index/reader.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import { type Context, defineService } from "../../store/runtime/context.ts";
import type { Candidates } from "./candidates.ts";
import { mayBeInProjects, mayHold, type Test } from "./conditions.ts";
import { type Genre, scoreOf } from "./features.ts";
import { scorePostings } from "./first-stage.ts";
import { byScore, type Hit } from "./hit.ts";
import { type Leanings, Preferences } from "./preferences.ts";
import { askedWords } from "./recency.ts";
import { Selection } from "./selection.ts";
import { genreOf, hasSessions } from "./sessions.ts";
import { strataOf } from "./steps.ts";
import { affordable, type ScoredTerm, type Vocabulary, vocabularyOf } from "./vocabulary.ts";
import { type Confidence, confidenceOf } from "./weak.ts";
import { TUNING, WEIGHTS } from "./weights.ts";

const WIDENING = 8;

export interface KeywordRequest {
  query: Query;
  also?: Query[];
  filter: MemoryFilter;
  leanings: Leanings;
  limit: number;
  /** The tokens that can be shown. Fewer hits than `limit` will do, once they more than fill it. */
  budget?: number;
  /** Beyond the limit and the budget: hits that may be versions of the best one, with the last before this time. */
  versions?: { of: Query; before: number };
}

/** How many candidates to rescore at first. Their text is not read yet, so it is taken to be in the query's script. */
function poolFor({ query, limit, budget }: KeywordRequest, candidates: Candidates, table: PassageTable): number {
  const most = limit + TUNING.spare;
  const best = candidates.best(most);
  const { nums, scores } = candidates;
  if (hasSessions(table) && best.some((index) => genreOf(table, nums[index]!) === "session"))
    return Math.max(most, TUNING.sessionPool);
  if (best.some((index) => genreOf(table, nums[index]!) === "step")) return most + TUNING.repeatedSteps;
  if (budget === undefined) return most;
  let characters = ((budget + TUNING.spareTokens) * query.text.length) / countTokens(query.text);
  for (const [rank, index] of best.entries()) {
    if (characters < 0 && scores[index]! < scores[best[0]!]! * TUNING.rival) return rank;
    characters -= table.length[nums[index]!]!;
  }
  return most;
}

/**
 * Each genre is scored on its own scale, as a message gains from its surroundings and a document has none. So the best
 * of each is brought to what the best text of that genre would score as a document.
 */
function levelGenres(hits: Hit[]): void {
  const best = new Map<Genre, { own: number; score: number }>();
  if (hits.every(({ match }) => match!.genre === hits[0]!.match!.genre)) return;
  for (const { match, score } of hits) {
    const { genre, features } = match!;
    const known = best.get(genre) ?? { own: 0, score: 0 };
    best.set(genre, {
      own: Math.max(known.own, scoreOf(features, WEIGHTS.document)),
      score: Math.max(known.score, score),
    });
  }
  for (const hit of hits) {
    const { own, score } = best.get(hit.match!.genre)!;
    hit.parts.genre_boost = own / score;
    hit.score *= hit.parts.genre_boost;
  }
}

export interface Matches {
  /** Best first. There may be more than `limit`, and near-copies among them. */
  hits: Hit[];
  confidence: Confidence;
}

function both(one: Test | undefined, other: Test | undefined): Test | undefined {
  return one && other ? (num) => one(num) && other(num) : (one ?? other);
}

/** `drawn` holds the candidates for each budget of postings, which the strata share. */
async function select(
  context: Context,
  request: KeywordRequest,
  searcher: Searcher,
  vocabulary: Vocabulary,
  stratum: Test | undefined,
  drawn: Map<number, Candidates>,
): Promise<Hit[]> {
  const { table } = searcher;
  const { query, also = [], leanings, versions } = request;
  const preferences = new Preferences(table, query, leanings);
  const selection = new Selection(context, request, table, vocabulary, preferences);
  const meetsCondition = query.condition && (await mayHold(searcher, query.condition));
  const mayPass = both(mayBeInProjects(table, request.filter, context.caller), meetsCondition);
  const present = vocabulary.terms
    .filter(({ list, overall }) => list.frequency > 0 && overall > 0)
    .sort((a, b) => b.overall * b.rarity - a.overall * a.rarity || a.term - b.term);
  const isBroad = hasSessions(table) || also.length > 0 || vocabulary.concepts.length > 0;

  for (let budget = isBroad ? TUNING.sessionPostings : TUNING.postings; present.length > 0; ) {
    const chosen = affordable(present, budget);
    await searcher.load(chosen.map(({ list }) => list));
    const { allowed, hits } = selection;
    const admits = both(mayPass, allowed && ((num) => allowed.has(num)));
    const depth = admits || stratum || versions || hits.length > 0 ? undefined : request.limit + TUNING.spare;
    const all =
      (!allowed && drawn.get(budget)) || scorePostings({ table, terms: chosen, preferences, query, admits, depth });
    if (!allowed) drawn.set(budget, all);
    const candidates = stratum ? all.only(stratum) : all;
    if (!(await selection.consume(candidates, request, poolFor(request, candidates, table)))) continue;
    // Short of results: common words may find more, where single characters and fillers would find only noise.
    const mayWiden = (term: ScoredTerm): boolean =>
      term.isContent && !chosen.includes(term) && (term.kind !== "character" || hits.length === 0);
    if (!selection.hasMet(request) && present.some(mayWiden)) {
      budget *= WIDENING;
      continue;
    }
    if (!versions) break;
    const asked = new Set(askedWords(versions.of).map(({ term }) => term));
    const words = chosen.flatMap(({ term, list }) =>
      asked.has(term) ? { list, place: vocabulary.places.get(term)! } : [],
    );
    if (await selection.addVersions(candidates, words, versions.before)) break;
  }
  return selection.hits;
}

async function match(
  context: Context,
  request: KeywordRequest,
  searcher: Searcher,
  vocabulary: Vocabulary,
): Promise<Matches> {
  const { table } = searcher;
  const { query, filter } = request;
  const hits: Hit[] = [];
  const drawn = new Map<number, Candidates>();
  for (const stratum of strataOf(table, filter))
    hits.push(...(await select(context, request, searcher, vocabulary, stratum, drawn)));
  levelGenres(hits);
  hits.sort(byScore);
  return { hits, confidence: confidenceOf(query, vocabulary, hits, table.passages) };
}

/** More searches at once are no faster. They would take all of a database server's connections, and writes would wait. */
const queueOf = defineService(() => pLimit(4));

/** The best passages that pass the filter, by their words. The same store gives the same order on every engine. */
export function searchKeywords(context: Context, request: KeywordRequest): Promise<Matches> {
  return context.db.engine === "sqlite" ? search(context, request) : queueOf(context)(search, context, request);
}

function search(context: Context, request: KeywordRequest): Promise<Matches> {
  return indexReaderOf(context).read(async (searcher) => {
    const wordings = [request.query, ...(request.also ?? [])];
    const vocabulary = await vocabularyOf(searcher, wordings, false);
    const found = await match(context, request, searcher, vocabulary);
    if (!found.confidence.isWeak || vocabulary.concepts.length > 0) return found;
    // The answer may be among the few passages in another language.
    const wider = await vocabularyOf(searcher, wordings, true);
    const again = wider.concepts.length > 0 && (await match(context, request, searcher, wider));
    return again && (!again.confidence.isWeak || found.hits.length === 0) ? again : found;
  });
}
