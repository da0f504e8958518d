import { groupBy } from "../../base/group-by.ts";
import { countTokens } from "../../base/text/tokens.ts";
import type { PostingList } from "../../memory/keyword-index/reader.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import { fetchPassages, filterPassages, passagesIfFew } from "../../memory/memories/passages.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { KeywordRequest } from "./by-keyword.ts";
import type { Candidates } from "./candidates.ts";
import { holdersOf } from "./conditions.ts";
import { Originals, VERSIONS_AMONG } from "./copies.ts";
import { type Genre, scoreOf } from "./features.ts";
import { byScore, type Hit, type Match } from "./hit.ts";
import { countsIn, Pool, type Standing } from "./pool.ts";
import type { Preferences } from "./preferences.ts";
import { CLOSE_CALL, RECENCY_DEPTH } from "./recency.ts";
import { TextReader } from "./second-stage.ts";
import { genreOf } from "./sessions.ts";
import type { Vocabulary } from "./vocabulary.ts";
import { TUNING, WEIGHTS } from "./weights.ts";

/** When fewer than one candidate in this many passes the filter, listing all that pass may be cheaper than trying on. */
const RAREST_PROBED = 60;
const LARGEST_FETCH = 2_000;
const LAST_VERSIONS = 10;
const MOST_COPIES = 300;

/** A word of the question, and its place in the vocabulary. */
type Word = { list: PostingList; place: number };

type Goal = Pick<KeywordRequest, "limit" | "budget">;

/** A place in the results: the best of a set of near-copies. */
interface Place {
  hit: Hit;
  tokens?: number;
}

/** How many of these places meet the goal. Undefined if all of them do not. */
function countToMeet({ limit, budget }: Goal, places: Iterable<Place>): number | undefined {
  let [count, sum, most] = [0, 0, 0];
  for (const place of places) {
    if (++count >= limit) return count;
    if (budget === undefined) continue;
    place.tokens ??= countTokens(place.hit.passage.text);
    sum += place.tokens;
    most = Math.max(most, place.tokens);
    // With one to spare, whichever comes last, so that the caller learns that there is more.
    if (sum - most > budget) return count;
  }
  return undefined;
}

/** Candidates that are taken together. */
interface Round {
  candidates: Candidates;
  /** By passage, its index among them. */
  indexes: Map<number, number>;
  /** What was read and is no evidence, unless more of its conversation turns out to be. */
  doubtful: Hit[];
}

/** Takes candidates best first, through the filter and the second stage, until enough are hits. */
export class Selection {
  readonly hits: Hit[] = [];
  /** Every passage that passes the filter, once the filter has proved to pass few. */
  allowed: Set<number> | undefined;
  readonly #context: Context;
  readonly #request: KeywordRequest;
  readonly #table: PassageTable;
  readonly #vocabulary: Vocabulary;
  readonly #reader: TextReader;
  readonly #preferences: Preferences;
  readonly #originals = new Originals();
  /** By the first of each set of near-copies, which will be folded and so fill one place. */
  readonly #places = new Map<Hit, Place>();
  readonly #tried = new Set<number>();
  #passed = 0;
  #strays = 0;

  constructor(
    context: Context,
    request: KeywordRequest,
    table: PassageTable,
    vocabulary: Vocabulary,
    preferences: Preferences,
  ) {
    this.#context = context;
    this.#request = request;
    this.#table = table;
    this.#vocabulary = vocabulary;
    this.#reader = new TextReader(request.query, vocabulary, table);
    this.#preferences = preferences;
  }

  hasMet(goal: Goal): boolean {
    const { limit } = goal;
    // Once candidates share only stray characters with the query, those below them will too.
    const mostStrays = this.hits.length > 0 ? TUNING.spare : (limit + TUNING.spare) * 3;
    if (this.#places.size >= limit || this.#strays >= mostStrays || this.hits.length >= limit + MOST_COPIES)
      return true;
    return countToMeet(goal, this.#places.values()) !== undefined;
  }

  #add(hit: Hit): void {
    this.hits.push(hit);
    const first = this.#originals.add(hit) ?? hit;
    const place = this.#places.get(first);
    if (!place || byScore(hit, place.hit) < 0) this.#places.set(first, { hit });
  }

  /** Adds the features that come from the first stage and the preferences. */
  #situate({ features }: Match, num: number, { candidates, indexes }: Round, memory?: MemoryHead): void {
    const { around } = candidates;
    const index = indexes.get(num)!;
    if (around) {
      features.nearby = around.nearby[index]!;
      features.conversation = around.conversation[index]!;
      features.exchange = around.exchange[index]!;
      features.request = around.request[index]!;
      features.conclusion = around.conclusion[index]!;
    }
    features.speaker = Math.log(this.#preferences.speaker(num));
    features.period = Math.log(this.#preferences.period(num));
    features.project = Math.log(this.#preferences.project(num, memory));
  }

  async #read(round: Round, nums: number[]): Promise<void> {
    const { filter, query } = this.#request;
    const passages = nums.length > 0 ? await fetchPassages(this.#context.db, this.#context.caller, filter, nums) : [];
    this.#passed += passages.length;
    for (const passage of passages) {
      const match = this.#reader.read(passage);
      if (!match) continue;
      this.#situate(match, passage.num, round, passage.memory);
      const hit = { passage, score: scoreOf(match.features, WEIGHTS[match.genre]), match, parts: {} };
      if (match.isEvidence) this.#add(hit);
      else round.doubtful.push(hit);
    }
    if (!query.isProse || round.doubtful.length === 0) return;
    // A message with no word of the question counts only in a conversation that holds real evidence.
    const backed = new Set(this.hits.map((hit) => hit.passage.memory.conversation ?? ""));
    for (const hit of round.doubtful.splice(0)) {
      if (backed.has(hit.passage.memory.conversation ?? "none")) this.#add(hit);
      else round.doubtful.push(hit);
    }
  }

  /** Undefined while the hits of this genre fall short of the goal. */
  #standing(genre: Genre, goal: Goal, { doubtful }: Round): Standing | undefined {
    const isOwn = ({ match }: Hit): boolean => match!.genre === genre;
    const places = [...this.#places.values()].filter(({ hit }) => isOwn(hit)).sort((a, b) => byScore(a.hit, b.hit));
    const hits = this.hits.filter(isOwn).sort(byScore);
    const count = countToMeet(goal, places);
    if (count === undefined || hits.length < VERSIONS_AMONG) return undefined;
    const placed = places.slice(0, count).map(({ hit }) => hit);
    // A later version may rise from further down, and in a question about a time so may whatever is new.
    const least = Math.min(placed.at(-1)!.score, hits[VERSIONS_AMONG - 1]!.score);
    const bar = this.#request.versions ? least * (1 - CLOSE_CALL) : least;
    const bestOwn = Math.max(...hits.map(({ match }) => scoreOf(match!.features, WEIGHTS.document)));
    return { placed, bar, bestOwn, doubtful };
  }

  /** Where a genre has many candidates, as sessions and steps do, reads those that matter. The others stay untried. */
  async #readPooled(round: Round, nums: number[], goal: Goal): Promise<void> {
    const table = this.#table;
    const most = goal.limit + TUNING.spare;
    if (nums.length <= most) return this.#read(round, nums);
    const genres = [...groupBy(nums, (num) => genreOf(table, num))];
    await this.#read(
      round,
      genres.flatMap(([, own]) => (own.length > most ? [] : own)),
    );
    for (const [genre, own] of genres.filter(([, { length }]) => length > most)) {
      const counts = countsIn(table, this.#vocabulary.terms, own);
      const prospects = own.map((num, row) => ({ num, match: this.#reader.atBest(num, counts[row]!) }));
      for (const { num, match } of prospects) this.#situate(match, num, round);
      const pool = new Pool(table, genre, prospects);
      let next = pool.takeBest(Math.max(goal.limit, VERSIONS_AMONG));
      for (let count = TUNING.spare; next.length > 0; count *= 2) {
        await this.#read(round, next);
        const standing = this.#standing(genre, goal, round);
        next = standing ? pool.takeRivals(standing) : pool.takeBest(count);
      }
      for (const num of pool.unread) this.#tried.delete(num);
    }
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
      const indexes = new Map(untried.slice(0, count).map((index) => [candidates.nums[index]!, index]));
      let nums = [...indexes.keys()];
      if (oneIn > 2) {
        const passing = new Set(await filterPassages(db, caller, filter, nums));
        for (const num of nums) if (!passing.has(num)) this.#tried.add(num);
        nums = nums.filter((num) => passing.has(num)).slice(0, wanted);
      }
      for (const num of nums) this.#tried.add(num);
      const round = { candidates, indexes, doubtful: [] };
      await this.#readPooled(round, nums, goal);
      this.#strays += round.doubtful.length;
      if (indexes.size < count && nums.length < wanted) break;
    }
    return true;
  }

  /** False as for `consume`. */
  async addVersions(candidates: Candidates, words: Word[], before: number): Promise<boolean> {
    const table = this.#table;
    const [best] = this.hits.sort(byScore);
    if (!best) return true;
    // A version holds all of the question's words that the best hit does, which the postings tell without its text.
    const subject = words.flatMap(({ list, place }) => (best.match!.held.counts[place]! > 0 ? list : []));
    const alike = candidates.alike(best.passage.num, this.#preferences, holdersOf(subject, table));
    if (!(await this.consume(alike, { limit: RECENCY_DEPTH }, RECENCY_DEPTH - this.#places.size))) return false;
    if (this.hits.length < RECENCY_DEPTH) return true;
    // A value that changed more often than that: its last versions may be anywhere in the order of scores.
    const earlier = alike.latestBefore(before / 60_000, table.minute);
    return this.consume(earlier, { limit: this.#places.size + LAST_VERSIONS }, LAST_VERSIONS);
  }
}
