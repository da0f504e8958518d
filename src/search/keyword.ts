import type { MemoryFilter } from "../model/memory.ts";
import type { Context } from "../runtime/context.ts";
import { fetchPassages, filterPassages, passagesMatching } from "../store/passages.ts";
import type { Query } from "../text/query.ts";
import { mayHold } from "./conditions.ts";
import { type Candidates, rarity, type ScoredTerm, scorePostings } from "./first-stage.ts";
import { byScore, type Hit } from "./hit.ts";
import { indexReaderOf } from "./keywords/reader.ts";
import { type Leanings, Preferences } from "./preferences.ts";
import { TextScorer } from "./second-stage.ts";
import { WEIGHTS } from "./weights.ts";

/** When fewer than one candidate in this many passes the filter, listing all that pass is cheaper than trying on. */
const RAREST_PROBED = 60;
const LARGEST_FETCH = 2_000;
const WIDENING = 8;

export interface KeywordRequest {
  query: Query;
  filter: MemoryFilter;
  leanings: Leanings;
  limit: number;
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

/** Takes candidates best first, through the filter and the second stage, until enough are hits. */
class Selection {
  readonly hits: Hit[] = [];
  /** Every passage that passes the filter, once the filter has proved to pass few. */
  allowed: Set<number> | undefined;
  readonly #context: Context;
  readonly #request: KeywordRequest;
  readonly #scorer: TextScorer;
  readonly #preferences: Preferences;
  readonly #pool: number;
  readonly #tried = new Set<number>();
  #passed = 0;
  #strays = 0;

  constructor(context: Context, request: KeywordRequest, scorer: TextScorer, preferences: Preferences) {
    this.#context = context;
    this.#request = request;
    this.#scorer = scorer;
    this.#preferences = preferences;
    this.#pool = request.limit + WEIGHTS.spare;
  }

  /** Once candidates share only stray characters with the query, those below them will too. */
  get isDone(): boolean {
    return (
      this.hits.length >= this.#request.limit || this.#strays >= (this.hits.length > 0 ? WEIGHTS.spare : this.#pool * 3)
    );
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
        project_boost: this.#preferences.project(num),
      };
      const score =
        (terms + sentence + adjacency + nearby + conversation) * phraseBoost * this.#preferences.factor(num);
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

  /** False when it has set `allowed`, so that the candidates must be drawn again. */
  async consume(candidates: Candidates): Promise<boolean> {
    const { db, caller } = this.#context;
    const { filter } = this.#request;
    for (let wanted = this.#pool; !this.isDone; wanted = Math.min(LARGEST_FETCH, Math.max(this.#pool, this.#passed))) {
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
}

/** The best passages that pass the filter, by their words. The same store gives the same order on every engine. */
export function searchKeywords(context: Context, request: KeywordRequest): Promise<Hit[]> {
  return indexReaderOf(context).read(async (snapshot) => {
    const { table } = snapshot;
    const { query, leanings } = request;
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
      if (!(await selection.consume(candidates))) continue;
      // Short of results: common words may find more, where single characters and fillers would find only noise.
      const unread = present.filter((term) => term.isContent && !chosen.includes(term));
      if (selection.isDone || !unread.some(({ kind }) => kind !== "character" || hits.length === 0)) break;
      budget *= WIDENING;
    }
    return selection.hits.sort(byScore).slice(0, request.limit);
  });
}
