import type { MemoryFilter } from "../model/memory.ts";
import type { Context } from "../runtime/context.ts";
import { fetchPassages, filterPassages, passagesMatching } from "../store/passages.ts";
import { termsOf } from "../text/analyser.ts";
import type { Condition } from "../text/condition.ts";
import type { Query } from "../text/query.ts";
import { type Candidates, rarity, type ScoredTerm, scorePostings } from "./first-stage.ts";
import { byScore, type Hit } from "./hit.ts";
import { indexReaderOf, type Snapshot } from "./keywords/reader.ts";
import { type Leanings, Preferences } from "./preferences.ts";
import { TextScorer } from "./second-stage.ts";
import { WEIGHTS } from "./weights.ts";

/** Below one passing candidate in this many, listing what passes the filter is cheaper than trying more. */
const PROBE = 40;
/** How far past the pool to look for passages that share more than stray characters with the query. */
const PATIENCE = 4;
const WIDENING = 12;

export interface KeywordRequest {
  query: Query;
  filter: MemoryFilter;
  leanings: Leanings;
  limit: number;
}

/** The rarest terms that fit the budget, and always one that carries meaning. */
function affordable(terms: ScoredTerm[], budget: number): ScoredTerm[] {
  const present = terms.filter((term) => term.list.frequency > 0).sort((a, b) => b.value - a.value || a.term - b.term);
  let spent = 0;
  return present.filter(({ list }, index) => {
    if (index > 0 && spent + list.frequency > budget) return false;
    spent += list.frequency;
    return true;
  });
}

/** From postings alone: false only for passages that cannot meet the condition. The text settles the rest. */
async function mayHold(snapshot: Snapshot, condition: Condition): Promise<(num: number) => boolean> {
  if (condition.kind === "all" || condition.kind === "any") {
    const tests = await Promise.all(condition.parts.map((part) => mayHold(snapshot, part)));
    return condition.kind === "all"
      ? (num) => tests.every((test) => test(num))
      : (num) => tests.some((test) => test(num));
  }
  const phrase = condition.kind === "not" ? condition.part : condition;
  const terms = phrase.kind === "phrase" ? [...new Set(termsOf(phrase.text))].slice(0, 255) : [];
  // Holding the terms proves the phrase only for one word, or one pair with its two characters.
  const isProof =
    phrase.kind === "phrase" && phrase.sequence.split(" ").length - 2 === (terms.length + 1) / 2 && terms.length <= 3;
  if (condition.kind === "not" && !isProof) return () => true;
  const wanted = phrase.kind === "phrase" && !isProof ? phrase.sequence.trim().split(" ").map(Number) : terms;
  const lists = await snapshot.lookUp([...new Set(wanted)].slice(0, 255));
  await snapshot.load(lists);
  const held = new Uint8Array(snapshot.table.end);
  for (const list of lists) list.forEach((num) => void held[num]!++);
  return (num) => (held[num] === lists.length) !== (condition.kind === "not");
}

class Run {
  readonly hits: Hit[] = [];
  readonly #context: Context;
  readonly #request: KeywordRequest;
  readonly #scorer: TextScorer;
  readonly #preferences: Preferences;
  readonly #pool: number;
  readonly #tried = new Set<number>();
  #scored = 0;
  /** Every passage that passes the filter, once the filter has proved to pass few. */
  allowed: Set<number> | undefined;

  constructor(context: Context, request: KeywordRequest, scorer: TextScorer, preferences: Preferences) {
    this.#context = context;
    this.#request = request;
    this.#scorer = scorer;
    this.#preferences = preferences;
    this.#pool = request.limit + WEIGHTS.spare;
  }

  get isDone(): boolean {
    return this.hits.length >= this.#request.limit || this.#scored >= this.#pool * PATIENCE;
  }

  async #rescore(candidates: Candidates, indexes: number[]): Promise<number> {
    const { db, caller } = this.#context;
    const { filter, query } = this.#request;
    const places = new Map(indexes.map((index) => [candidates.nums[index]!, index]));
    for (const num of places.keys()) this.#tried.add(num);
    const passages = places.size > 0 ? await fetchPassages(db, caller, filter, [...places.keys()]) : [];
    const hits = passages.flatMap((passage) => {
      const text = this.#scorer.score(passage);
      if (!text) return [];
      const { num } = passage;
      const [nearby, whole] = [candidates.nearby[places.get(num)!]!, candidates.whole[places.get(num)!]!];
      const { terms, sentence, adjacency } = text;
      const parts = {
        terms,
        sentence,
        adjacency,
        nearby,
        whole,
        phrase_boost: text.phraseBoost,
        speaker_boost: this.#preferences.speaker(num),
        period_boost: this.#preferences.period(num),
        project_boost: this.#preferences.project(num),
      };
      const score = (terms + sentence + adjacency + nearby + whole) * text.phraseBoost * this.#preferences.factor(num);
      return { passage, score, parts, isEvidence: text.isEvidence };
    });
    this.#scored += hits.length;
    // A message with no word of the question counts only in a conversation that has real evidence.
    const backed = new Set(
      [...this.hits, ...hits.filter((hit) => hit.isEvidence)].map((hit) => hit.passage.memory.conversation),
    );
    for (const { isEvidence, ...hit } of hits) {
      const { conversation } = hit.passage.memory;
      if (isEvidence || (query.isProse && conversation !== null && backed.has(conversation))) this.hits.push(hit);
    }
    return passages.length;
  }

  /** Takes candidates best first until enough have passed. False when they must be drawn again from `allowed`. */
  async consume(candidates: Candidates): Promise<boolean> {
    const { db, caller } = this.#context;
    const { filter } = this.#request;
    const pool = this.#pool;
    const untried = (count: number): number[] =>
      candidates.best(this.#tried.size + count).filter((index) => !this.#tried.has(candidates.nums[index]!));
    const leading = untried(pool).slice(0, pool);
    const passed = await this.#rescore(candidates, leading);
    if (leading.length < pool || (passed * 4 >= pool * 3 && this.isDone)) return true;

    const factor = Math.min(PROBE, Math.ceil((2 * pool) / (passed + 0.5)));
    let rest = untried(this.allowed ? candidates.nums.length : pool * factor);
    const isAll = rest.length < pool * factor || this.allowed !== undefined;
    if (!this.allowed) {
      const passing = new Set(
        await filterPassages(
          db,
          caller,
          filter,
          rest.map((index) => candidates.nums[index]!),
        ),
      );
      rest = rest.filter((index) => passing.has(candidates.nums[index]!));
    }
    for (
      let from = 0, size = Math.max(1, pool - passed);
      from < rest.length && (from === 0 || !this.isDone);
      from += size, size = pool
    ) {
      await this.#rescore(candidates, rest.slice(from, from + size));
    }
    if (this.isDone || isAll) return true;
    this.allowed = new Set(await passagesMatching(db, caller, filter));
    return false;
  }
}

/** The best passages that pass the filter, by their words. The same store gives the same order on every engine. */
export function searchKeywords(context: Context, request: KeywordRequest): Promise<Hit[]> {
  return indexReaderOf(context).read(async (snapshot) => {
    const { table } = snapshot;
    const { query, leanings } = request;
    const lists = await snapshot.lookUp(query.terms.map(({ term }) => term));
    const terms = query.terms.map((term, index): ScoredTerm => {
      const list = lists[index]!;
      return { ...term, list, value: term.weight * rarity(list.frequency, table.passages) };
    });
    const preferences = new Preferences(table, query, leanings);
    const run = new Run(
      context,
      request,
      new TextScorer(query, terms, table.totalLength / table.passages),
      preferences,
    );
    const meetsCondition = query.condition && (await mayHold(snapshot, query.condition));
    const present = terms.filter((term) => term.list.frequency > 0);

    for (let budget = WEIGHTS.postings; present.length > 0; ) {
      const chosen = affordable(terms, budget);
      await snapshot.load(chosen.map((term) => term.list));
      const { allowed } = run;
      const admits = allowed ? (num: number) => allowed.has(num) && (meetsCondition?.(num) ?? true) : meetsCondition;
      const candidates = scorePostings({ table, terms: chosen, preferences, withNeighbours: query.isProse, admits });
      if (!(await run.consume(candidates))) continue;
      // Short of results: common words may find more, where single characters and fillers would find only noise.
      const unread = present.filter((term) => term.isContent && !chosen.includes(term));
      if (run.isDone || !unread.some((term) => term.kind !== "character" || run.hits.length === 0)) break;
      budget *= WIDENING;
    }
    return run.hits.sort(byScore).slice(0, request.limit);
  });
}
