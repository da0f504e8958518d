import type { Query, QueryTerm } from "../text/query.ts";
import type { PostingList } from "./keywords/reader.ts";
import type { PassageTable } from "./keywords/table.ts";
import type { Preferences } from "./preferences.ts";
import { documentTuning, type Tuning, WEIGHTS } from "./weights.ts";

export interface ScoredTerm extends QueryTerm {
  list: PostingList;
  /** The term's weight times its rarity. */
  value: number;
}

export function rarity(frequency: number, total: number): number {
  return Math.log(1 + (Math.max(0, total - frequency) + 0.5) / (frequency + 0.5));
}

export function saturation(count: number, relativeLength: number, { k1, b }: { k1: number; b: number }): number {
  return (count * (k1 + 1)) / (count + k1 * (1 - b + b * relativeLength));
}

/** Passages with a score from the postings. */
export class Candidates {
  readonly nums: Int32Array;
  readonly scores: Float32Array;
  /** The shares of the score that come from nearby messages, and from the whole conversation. */
  readonly nearby: Float32Array;
  readonly whole: Float32Array;

  constructor(nums: Int32Array) {
    this.nums = nums;
    this.scores = new Float32Array(nums.length);
    this.nearby = new Float32Array(nums.length);
    this.whole = new Float32Array(nums.length);
  }

  /** The indexes of the best `count`, best first. It prunes as it goes, so that it never sorts them all. */
  best(count: number): number[] {
    const { scores, nums } = this;
    const prune = (kept: number[]): number[] =>
      kept.sort((a, b) => scores[b]! - scores[a]! || nums[b]! - nums[a]!).slice(0, count);
    let kept: number[] = [];
    let floor = -1;
    let floorNum = 0;
    for (let index = nums.length - 1; index >= 0; index--) {
      const score = scores[index]!;
      if (score < floor || (score === floor && nums[index]! < floorNum)) continue;
      if (kept.push(index) < count * 2) continue;
      kept = prune(kept);
      floor = scores[kept.at(-1)!]!;
      floorNum = nums[kept.at(-1)!]!;
    }
    return prune(kept);
  }
}

/** Added to every match, so that a passage once touched never scores 0. */
const PRESENT = 1e-9;

/** Sums by passage and by group. One instance serves every search, which is safe as scoring never awaits. */
class Sums {
  own = new Float32Array();
  wholes = new Float32Array();
  touched = new Int32Array();
  size = 0;
  #counts = new Int32Array();
  #groups = new Int32Array();

  reserve(passages: number): void {
    if (this.own.length >= passages) return;
    const room = Math.ceil(passages * 1.25);
    [this.own, this.wholes] = [new Float32Array(room), new Float32Array(room)];
    [this.touched, this.#counts, this.#groups] = [new Int32Array(room), new Int32Array(room), new Int32Array(room)];
  }

  addToPassages(
    { length, group, passages, totalLength }: PassageTable,
    postings: Int32Array,
    value: number,
    document: Tuning,
  ): void {
    const { own, touched } = this;
    const perLength = passages / totalLength;
    for (let at = 0; at < postings.length; at += 2) {
      const num = postings[at]!;
      if (own[num] === 0) touched[this.size++] = num;
      own[num]! +=
        value * saturation(postings[at + 1]!, length[num]! * perLength, group[num] === 0 ? document : WEIGHTS.message) +
        PRESENT;
    }
  }

  addToConversations(table: PassageTable, postings: Int32Array, weight: number): void {
    const { group, groupLength } = table;
    const counts = this.#counts;
    let holders = 0;
    for (let at = 0; at < postings.length; at += 2) {
      const index = group[postings[at]!]!;
      if (index !== 0 && counts[index] === 0) this.#groups[holders++] = index;
      if (index !== 0) counts[index]! += postings[at + 1]!;
    }
    const value = weight * rarity(holders, groupLength.length - 1);
    const perLength = (groupLength.length - 1) / table.totalGroupLength;
    for (let at = 0; at < holders; at++) {
      const index = this.#groups[at]!;
      this.wholes[index]! += value * saturation(counts[index]!, groupLength[index]! * perLength, WEIGHTS.conversation);
      counts[index] = 0;
    }
  }

  touch(num: number): void {
    if (num === 0 || this.own[num] !== 0) return;
    this.own[num] = PRESENT;
    this.touched[this.size++] = num;
  }

  clear({ group }: PassageTable): void {
    for (; this.size > 0; this.size--) {
      const num = this.touched[this.size - 1]!;
      this.own[num] = this.wholes[group[num]!] = 0;
    }
  }
}

const sums = new Sums();

function blend(candidates: Candidates, { group, previous, next }: PassageTable, preferences: Preferences): void {
  const { own, wholes } = sums;
  const { nums, nearby, whole, scores } = candidates;
  for (let index = 0; index < nums.length; index++) {
    const num = nums[index]!;
    if (group[num] !== 0) {
      const before = previous[num]!;
      const after = next[num]!;
      const second = own[previous[before]!]! + own[next[after]!]!;
      nearby[index] =
        WEIGHTS.previousMessage * own[before]! + WEIGHTS.nextMessage * own[after]! + WEIGHTS.secondMessage * second;
      whole[index] = WEIGHTS.wholeConversation * wholes[group[num]!]!;
    }
    scores[index] = (own[num]! + nearby[index]! + whole[index]!) * preferences.factor(num);
  }
}

export interface FirstStage {
  table: PassageTable;
  terms: ScoredTerm[];
  preferences: Preferences;
  query: Query;
  admits: ((num: number) => boolean) | undefined;
}

/** BM25 of each passage and, for a message, of its neighbours and of its whole conversation. */
export function scorePostings({ table, terms, preferences, query, admits }: FirstStage): Candidates {
  const hasMessages = table.totalGroupLength > 0;
  sums.reserve(table.end);
  for (const { list, value, weight } of terms) {
    const postings = list.decode();
    sums.addToPassages(table, postings, value, documentTuning(query));
    if (hasMessages) sums.addToConversations(table, postings, weight);
  }
  // A question may be answered by a message that holds none of its terms, but stands beside one that does.
  for (const num of query.isProse && hasMessages ? sums.touched.slice(0, sums.size) : []) {
    sums.touch(table.previous[num]!);
    sums.touch(table.next[num]!);
  }
  const touched = sums.touched.slice(0, sums.size);
  const candidates = new Candidates(admits ? touched.filter(admits) : touched);
  blend(candidates, table, preferences);
  sums.clear(table);
  return candidates;
}
