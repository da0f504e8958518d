import type { PostingList } from "../keyword-index/reader.ts";
import type { PassageTable } from "../keyword-index/table.ts";
import type { Query, QueryTerm } from "../text/query.ts";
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
  #ranked = { count: 0, indexes: [] as number[] };

  constructor(nums: Int32Array) {
    this.nums = nums;
    this.scores = new Float32Array(nums.length);
    this.nearby = new Float32Array(nums.length);
    this.whole = new Float32Array(nums.length);
  }

  /** The indexes of the best `count`, best first. It prunes as it goes, so that it never sorts them all. */
  best(count: number): number[] {
    if (count > this.#ranked.count) this.#ranked = { count, indexes: this.#rank(count) };
    return this.#ranked.indexes.slice(0, count);
  }

  #rank(count: number): number[] {
    const { scores, nums } = this;
    const prune = (kept: number[]): number[] =>
      kept.sort((a, b) => scores[b]! - scores[a]! || nums[b]! - nums[a]!).slice(0, count);
    let kept: number[] = [];
    let floor = -1;
    let floorNum = 0;
    // The rarest terms' passages come first, and raise the floor soonest.
    for (let index = 0; index < nums.length; index++) {
      const score = scores[index]!;
      if (score < floor || (score === floor && nums[index]! < floorNum)) continue;
      if (kept.push(index) < count * 2) continue;
      kept = prune(kept);
      floor = scores[kept.at(-1)!]!;
      floorNum = nums[kept.at(-1)!]!;
    }
    return prune(kept);
  }

  /** Those that share about as much with the query as this one does. */
  alike(num: number, preferences: Preferences): Candidates {
    const { nums, scores } = this;
    const plain = (index: number): number => scores[index]! / preferences.factor(nums[index]!);
    const floor = WEIGHTS.version * plain(nums.indexOf(num));
    const kept: number[] = [];
    // No preference is below 1, so the first test spares most of the second.
    for (let index = 0; index < nums.length; index++)
      if (scores[index]! >= floor && plain(index) >= floor) kept.push(index);
    return this.#subset(kept);
  }

  /** Those from before a minute, with scores that put the latest first. */
  latestBefore(end: number, minutes: Int32Array): Candidates {
    const minuteOf = (index: number): number => minutes[this.nums[index]!]!;
    const kept = [...this.nums.keys()].filter((index) => minuteOf(index) < end);
    const earlier = this.#subset(kept.sort((a, b) => minuteOf(a) - minuteOf(b) || this.nums[a]! - this.nums[b]!));
    earlier.scores.set([...kept.keys()]);
    return earlier;
  }

  #subset(indexes: number[]): Candidates {
    const subset = new Candidates(Int32Array.from(indexes, (index) => this.nums[index]!));
    for (const name of ["scores", "nearby", "whole"] as const)
      subset[name].set(indexes.map((index) => this[name][index]!));
    return subset;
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

  addToPassages(table: PassageTable, postings: Int32Array, value: number, document: Tuning): void {
    const { own, touched } = this;
    const { length, group } = table;
    const perLength = table.passages / table.totalLength;
    const hasMessages = table.totalGroupLength > 0;
    let { size } = this;
    for (let at = 0; at < postings.length; at += 2) {
      const num = postings[at]!;
      const tuning = hasMessages && group[num] !== 0 ? WEIGHTS.message : document;
      if (own[num] === 0) touched[size++] = num;
      own[num]! += value * saturation(postings[at + 1]!, length[num]! * perLength, tuning) + PRESENT;
    }
    this.size = size;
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

  clear({ groupLength }: PassageTable): void {
    const { own, touched, size } = this;
    for (let at = 0; at < size; at++) own[touched[at]!] = 0;
    this.wholes.fill(0, 0, groupLength.length);
    this.size = 0;
  }
}

const sums = new Sums();

/** One short loop for each job, so that a store pays only for what it has, and each is compiled early. */
function takeOwn({ nums, scores }: Candidates): void {
  const { own } = sums;
  for (let index = 0; index < nums.length; index++) scores[index] = own[nums[index]!]!;
}

function addSurroundings({ nums, nearby, whole, scores }: Candidates, { group, previous, next }: PassageTable): void {
  const { own, wholes } = sums;
  for (let index = 0; index < nums.length; index++) {
    const num = nums[index]!;
    if (group[num] === 0) continue;
    const before = previous[num]!;
    const after = next[num]!;
    const second = own[previous[before]!]! + own[next[after]!]!;
    nearby[index] =
      WEIGHTS.previousMessage * own[before]! + WEIGHTS.nextMessage * own[after]! + WEIGHTS.secondMessage * second;
    whole[index] = WEIGHTS.wholeConversation * wholes[group[num]!]!;
    scores[index]! += nearby[index]! + whole[index]!;
  }
}

function prefer({ nums, scores }: Candidates, preferences: Preferences): void {
  for (let index = 0; index < nums.length; index++) scores[index]! *= preferences.factor(nums[index]!);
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
  takeOwn(candidates);
  if (hasMessages) addSurroundings(candidates, table);
  if (!preferences.isNeutral) prefer(candidates, preferences);
  sums.clear(table);
  return candidates;
}
