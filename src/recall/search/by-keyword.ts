import pLimit from "p-limit";
import type { Query } from "../../base/text/query.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { indexReaderOf, type PostingList, type Searcher } from "../../memory/keyword-index/reader.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import { fetchPassages, filterPassages, passagesIfFew } from "../../memory/memories/passages.ts";
import { type Context, defineService } from "../../store/runtime/context.ts";
import { type Candidates, SURROUNDINGS } from "./candidates.ts";
import { holdersOf, mayBeInProjects, mayHold, type Test } from "./conditions.ts";
import { Originals } from "./copies.ts";
import { type Genre, scoreOf } from "./features.ts";
import { scorePostings } from "./first-stage.ts";
import { byScore, type Hit } from "./hit.ts";
import { type Leanings, Preferences } from "./preferences.ts";
import { askedWords, RECENCY_DEPTH } from "./recency.ts";
import { TextReader } from "./second-stage.ts";
import { genreOf, hasSessions } from "./sessions.ts";
import { strataOf } from "./steps.ts";
import { affordable, type ScoredTerm, type Vocabulary, vocabularyOf } from "./vocabulary.ts";
import { type Confidence, confidenceOf } from "./weak.ts";
import { TUNING, WEIGHTS } from "./weights.ts";

/** When fewer than one candidate in this many passes the filter, listing all that pass may be cheaper than trying on. */
const RAREST_PROBED = 60;
const LARGEST_FETCH = 2_000;
const WIDENING = 8;
const LAST_VERSIONS = 10;
const MOST_COPIES = 300;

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

/** A word of the question, and its place in the vocabulary. */
type Word = { list: PostingList; place: number };

type Goal = Pick<KeywordRequest, "limit" | "budget">;

/** Takes candidates best first, through the filter and the second stage, until enough are hits. */
class Selection {
  readonly hits: Hit[] = [];
  /** Every passage that passes the filter, once the filter has proved to pass few. */
  allowed: Set<number> | undefined;
  readonly #context: Context;
  readonly #request: KeywordRequest;
  readonly #reader: TextReader;
  readonly #preferences: Preferences;
  /** The hits without their near-copies, which will be folded and so fill no place. */
  readonly #originals = new Originals();
  /** Their tokens. */
  readonly #costs: number[] = [];
  readonly #tried = new Set<number>();
  #passed = 0;
  #strays = 0;

  constructor(context: Context, request: KeywordRequest, reader: TextReader, preferences: Preferences) {
    this.#context = context;
    this.#request = request;
    this.#reader = reader;
    this.#preferences = preferences;
  }

  hasMet({ limit, budget }: Goal): boolean {
    const { hits } = this.#originals;
    // Once candidates share only stray characters with the query, those below them will too.
    const mostStrays = hits.length > 0 ? TUNING.spare : (limit + TUNING.spare) * 3;
    if (hits.length >= limit || this.#strays >= mostStrays || this.hits.length >= limit + MOST_COPIES) return true;
    if (budget === undefined) return false;
    // With one to spare, whichever comes last, so that the caller learns that there is more.
    const costs = this.#costs;
    while (costs.length < hits.length) costs.push(countTokens(hits[costs.length]!.passage.text));
    return costs.reduce((sum, cost) => sum + cost, 0) - Math.max(0, ...costs) > budget;
  }

  #add(hit: Hit): void {
    this.hits.push(hit);
    this.#originals.add(hit);
  }

  async #rescore(candidates: Candidates, places: Map<number, number>, nums: number[]): Promise<void> {
    const { filter, query } = this.#request;
    const passages = nums.length > 0 ? await fetchPassages(this.#context.db, this.#context.caller, filter, nums) : [];
    const doubtful: Hit[] = [];
    for (const passage of passages) {
      const match = this.#reader.read(passage);
      if (!match) continue;
      const { num, memory } = passage;
      const { features, genre } = match;
      const { around } = candidates;
      if (around) for (const name of SURROUNDINGS) features[name] = around[name][places.get(num)!]!;
      features.speaker = Math.log(this.#preferences.speaker(num));
      features.period = Math.log(this.#preferences.period(num));
      features.project = Math.log(this.#preferences.project(num, memory));
      const hit = { passage, score: scoreOf(features, WEIGHTS[genre]), match, parts: {} };
      if (match.isEvidence) this.#add(hit);
      else doubtful.push(hit);
    }
    // A message with no word of the question counts only in a conversation that holds real evidence.
    const backed = new Set(query.isProse ? this.hits.map((hit) => hit.passage.memory.conversation ?? "") : []);
    for (const hit of doubtful) {
      if (backed.has(hit.passage.memory.conversation ?? "none")) this.#add(hit);
      else this.#strays += 1;
    }
    this.#passed += passages.length;
  }

  /** Starts with a round of `pool`. False when it has set `allowed`, so that the candidates must be drawn again. */
  async consume(candidates: Candidates, goal: Goal, pool: number): Promise<boolean> {
    const { db, caller } = this.#context;
    const { filter } = this.#request;
    let mayList = true;
    for (let wanted = pool; !this.hasMet(goal); wanted = Math.min(LARGEST_FETCH, Math.max(pool, this.#passed))) {
      const oneIn = this.allowed ? 1 : (this.#tried.size + 1) / (this.#passed + 1);
      if (oneIn > RAREST_PROBED && mayList) {
        const few = await passagesIfFew(db, caller, filter, candidates.nums.length);
        this.allowed = few && new Set(few);
        if (few) return false;
        mayList = false;
      }
      const count = Math.round(wanted * oneIn);
      const untried = candidates
        .best(this.#tried.size + count)
        .filter((index) => !this.#tried.has(candidates.nums[index]!));
      const places = new Map(untried.slice(0, count).map((index) => [candidates.nums[index]!, index]));
      let nums = [...places.keys()];
      if (oneIn > 2) {
        const passing = new Set(await filterPassages(db, caller, filter, nums));
        for (const num of nums) if (!passing.has(num)) this.#tried.add(num);
        nums = nums.filter((num) => passing.has(num)).slice(0, wanted);
      }
      for (const num of nums) this.#tried.add(num);
      await this.#rescore(candidates, places, nums);
      if (places.size < count && nums.length < wanted) break;
    }
    return true;
  }

  /** False as for `consume`. */
  async addVersions(candidates: Candidates, table: PassageTable, words: Word[], before: number): Promise<boolean> {
    const [best] = this.hits.sort(byScore);
    if (!best) return true;
    // A version holds all of the question's words that the best hit does, which the postings tell without its text.
    const subject = words.flatMap(({ list, place }) => (best.match!.held.counts[place]! > 0 ? list : []));
    const alike = candidates.alike(best.passage.num, this.#preferences, holdersOf(subject, table));
    if (!(await this.consume(alike, { limit: RECENCY_DEPTH }, RECENCY_DEPTH - this.#originals.hits.length)))
      return false;
    if (this.hits.length < RECENCY_DEPTH) return true;
    // A value that changed more often than that: its last versions may be anywhere in the order of scores.
    const earlier = alike.latestBefore(before / 60_000, table.minute);
    return this.consume(earlier, { limit: this.#originals.hits.length + LAST_VERSIONS }, LAST_VERSIONS);
  }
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

async function select(
  context: Context,
  request: KeywordRequest,
  searcher: Searcher,
  vocabulary: Vocabulary,
  stratum: Test | undefined,
): Promise<Hit[]> {
  const { table } = searcher;
  const { query, also = [], leanings, versions } = request;
  const preferences = new Preferences(table, query, leanings);
  const selection = new Selection(context, request, new TextReader(query, vocabulary, table), preferences);
  const meetsCondition = query.condition && (await mayHold(searcher, query.condition));
  const present = vocabulary.terms
    .filter(({ list, overall }) => list.frequency > 0 && overall > 0)
    .sort((a, b) => b.overall * b.rarity - a.overall * a.rarity || a.term - b.term);
  const isBroad = hasSessions(table) || also.length > 0 || vocabulary.concepts.length > 0;

  for (let budget = isBroad ? TUNING.sessionPostings : TUNING.postings; present.length > 0; ) {
    const chosen = affordable(present, budget);
    await searcher.load(chosen.map(({ list }) => list));
    const { allowed, hits } = selection;
    const admits = both(both(stratum, allowed && ((num) => allowed.has(num))), meetsCondition);
    const depth = admits || versions || hits.length > 0 ? undefined : request.limit + TUNING.spare;
    const candidates = scorePostings({ table, terms: chosen, preferences, query, admits, depth });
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
    if (await selection.addVersions(candidates, table, words, versions.before)) break;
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
  for (const stratum of strataOf(table, filter))
    hits.push(
      ...(await select(
        context,
        request,
        searcher,
        vocabulary,
        both(mayBeInProjects(table, filter, context.caller), stratum),
      )),
    );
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
