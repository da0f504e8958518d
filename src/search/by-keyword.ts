import { indexReaderOf } from "../keyword-index/reader.ts";
import type { PassageTable } from "../keyword-index/table.ts";
import type { MemoryFilter } from "../memories/memory.ts";
import { fetchPassages, filterPassages, passagesMatching } from "../memories/passages.ts";
import type { Context } from "../runtime/context.ts";
import type { Query } from "../text/query.ts";
import { countTokens } from "../text/tokens.ts";
import { mayHold } from "./conditions.ts";
import { type Candidates, rarity, type ScoredTerm, scorePostings } from "./first-stage.ts";
import { byScore, type Hit } from "./hit.ts";
import { type Leanings, Preferences } from "./preferences.ts";
import { RECENCY_DEPTH } from "./recency.ts";
import { TextScorer } from "./second-stage.ts";
import { WEIGHTS } from "./weights.ts";

/** When fewer than one candidate in this many passes the filter, listing all that pass is cheaper than trying on. */
const RAREST_PROBED = 60;
const LARGEST_FETCH = 2_000;
const WIDENING = 8;
const LAST_VERSIONS = 10;

export interface KeywordRequest {
  query: Query;
  filter: MemoryFilter;
  leanings: Leanings;
  limit: number;
  /** The tokens that can be shown. Fewer hits than `limit` will do, once they more than fill it. */
  budget?: number;
  /** Beyond the limit and the budget: hits that may be versions of the best one, with the last before this time. */
  versionsBefore?: number;
}

/** The most telling terms whose postings fit the budget, and always the first. */
function affordable(terms: ScoredTerm[], budget: number): ScoredTerm[] {
  let spent = 0;
  return terms.filter(({ list }, index) => {
    if (index > 0 && spent + list.frequency > budget) return false;
    spent += list.frequency;
    return true;
  });
}

type Goal = Pick<KeywordRequest, "limit" | "budget">;

/** Takes candidates best first, through the filter and the second stage, until enough are hits. */
class Selection {
  readonly hits: Hit[] = [];
  /** Every passage that passes the filter, once the filter has proved to pass few. */
  allowed: Set<number> | undefined;
  readonly #context: Context;
  readonly #request: KeywordRequest;
  readonly #scorer: TextScorer;
  readonly #preferences: Preferences;
  readonly #tried = new Set<number>();
  #passed = 0;
  #strays = 0;

  constructor(context: Context, request: KeywordRequest, scorer: TextScorer, preferences: Preferences) {
    this.#context = context;
    this.#request = request;
    this.#scorer = scorer;
    this.#preferences = preferences;
  }

  hasMet({ limit, budget }: Goal): boolean {
    const { hits } = this;
    // Once candidates share only stray characters with the query, those below them will too.
    const mostStrays = hits.length > 0 ? WEIGHTS.spare : (limit + WEIGHTS.spare) * 3;
    if (hits.length >= limit || this.#strays >= mostStrays) return true;
    if (budget === undefined) return false;
    // With one to spare, whichever comes last, so that the caller learns that there is more.
    const costs = hits.map((hit) => countTokens(hit.passage.text));
    return costs.reduce((sum, cost) => sum + cost, 0) - Math.max(0, ...costs) > budget;
  }

  async #rescore(candidates: Candidates, places: Map<number, number>, nums: number[]): Promise<void> {
    const { filter, query } = this.#request;
    const passages = nums.length > 0 ? await fetchPassages(this.#context.db, this.#context.caller, filter, nums) : [];
    const doubtful: Hit[] = [];
    for (const passage of passages) {
      const text = this.#scorer.score(passage);
      if (!text) continue;
      const { num } = passage;
      const { terms, sentence, adjacency, phraseBoost } = text;
      const nearby = candidates.nearby[places.get(num)!]!;
      const conversation = candidates.whole[places.get(num)!]!;
      const parts = {
        terms,
        sentence,
        adjacency,
        nearby,
        conversation,
        phrase_boost: phraseBoost,
        speaker_boost: this.#preferences.speaker(num),
        period_boost: this.#preferences.period(num),
        project_boost: this.#preferences.project(num, passage.memory),
      };
      const score =
        (terms + sentence + adjacency + nearby + conversation) *
        phraseBoost *
        this.#preferences.factor(num, passage.memory);
      (text.isEvidence ? this.hits : doubtful).push({ passage, score, parts });
    }
    // A message with no word of the question counts only in a conversation that holds real evidence.
    const backed = new Set(query.isProse ? this.hits.map((hit) => hit.passage.memory.conversation ?? "") : []);
    for (const hit of doubtful) {
      if (backed.has(hit.passage.memory.conversation ?? "none")) this.hits.push(hit);
      else this.#strays += 1;
    }
    this.#passed += passages.length;
  }

  /** Starts with a round of `pool`. False when it has set `allowed`, so that the candidates must be drawn again. */
  async consume(candidates: Candidates, goal: Goal, pool: number): Promise<boolean> {
    const { db, caller } = this.#context;
    const { filter } = this.#request;
    for (let wanted = pool; !this.hasMet(goal); wanted = Math.min(LARGEST_FETCH, Math.max(pool, this.#passed))) {
      const oneIn = this.allowed ? 1 : (this.#tried.size + 1) / (this.#passed + 1);
      if (oneIn > RAREST_PROBED) {
        this.allowed = new Set(await passagesMatching(db, caller, filter));
        return false;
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
  async addVersions(candidates: Candidates, { minute }: PassageTable, before: number): Promise<boolean> {
    const [best] = this.hits.sort(byScore);
    if (!best) return true;
    const alike = candidates.alike(best.passage.num, this.#preferences);
    if (!(await this.consume(alike, { limit: RECENCY_DEPTH }, RECENCY_DEPTH - this.hits.length))) return false;
    if (this.hits.length < RECENCY_DEPTH) return true;
    // A value that changed more often than that: its last versions may be anywhere in the order of scores.
    const earlier = alike.latestBefore(before / 60_000, minute);
    return this.consume(earlier, { limit: this.hits.length + LAST_VERSIONS }, LAST_VERSIONS);
  }
}

/** How many candidates to rescore at first. Their text is not read yet, so it is taken to be in the query's script. */
function poolFor({ query, limit, budget }: KeywordRequest, candidates: Candidates, { length }: PassageTable): number {
  const most = limit + WEIGHTS.spare;
  if (budget === undefined) return most;
  const { nums, scores } = candidates;
  let characters = ((budget + WEIGHTS.spareTokens) * query.text.length) / countTokens(query.text);
  const best = candidates.best(most);
  for (const [rank, index] of best.entries()) {
    if (characters < 0 && scores[index]! < scores[best[0]!]! * WEIGHTS.rival) return rank;
    characters -= length[nums[index]!]!;
  }
  return most;
}

/** The best passages that pass the filter, by their words. The same store gives the same order on every engine. */
export function searchKeywords(context: Context, request: KeywordRequest): Promise<Hit[]> {
  return indexReaderOf(context).read(async (snapshot) => {
    const { table } = snapshot;
    const { query, leanings, limit, versionsBefore } = request;
    const lists = await snapshot.lookUp(query.terms.map(({ term }) => term));
    const terms = query.terms.map(({ term, kind, weight, isContent }, index): ScoredTerm => {
      const list = lists[index]!;
      return { term, kind, weight, isContent, list, value: weight * rarity(list.frequency, table.passages) };
    });
    const preferences = new Preferences(table, query, leanings);
    const scorer = new TextScorer(query, terms, table.totalLength / table.passages);
    const selection = new Selection(context, request, scorer, preferences);
    const meetsCondition = query.condition && (await mayHold(snapshot, query.condition));
    const present = terms.filter(({ list }) => list.frequency > 0).sort((a, b) => b.value - a.value || a.term - b.term);

    for (let budget = WEIGHTS.postings; present.length > 0; ) {
      const chosen = affordable(present, budget);
      await snapshot.load(chosen.map(({ list }) => list));
      const { allowed, hits } = selection;
      const admits = allowed ? (num: number) => allowed.has(num) && (meetsCondition?.(num) ?? true) : meetsCondition;
      const candidates = scorePostings({ table, terms: chosen, preferences, query, admits });
      if (!(await selection.consume(candidates, request, poolFor(request, candidates, table)))) continue;
      // Short of results: common words may find more, where single characters and fillers would find only noise.
      const mayWiden = (term: ScoredTerm): boolean =>
        term.isContent && !chosen.includes(term) && (term.kind !== "character" || hits.length === 0);
      if (!selection.hasMet(request) && present.some(mayWiden)) {
        budget *= WIDENING;
        continue;
      }
      if (versionsBefore === undefined || (await selection.addVersions(candidates, table, versionsBefore))) break;
    }
    return selection.hits.sort(byScore).slice(0, versionsBefore === undefined ? limit : undefined);
  });
}
