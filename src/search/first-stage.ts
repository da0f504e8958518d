import type { QueryTerm } from "../text/query.ts";
import type { PostingList } from "./keywords/reader.ts";
import type { PassageTable } from "./keywords/table.ts";
import type { Preferences } from "./preferences.ts";
import { WEIGHTS } from "./weights.ts";

export interface ScoredTerm extends QueryTerm {
  list: PostingList;
  /** The term's weight times its rarity. */
  value: number;
}

export function rarity(frequency: number, total: number): number {
  return Math.log(1 + (Math.max(0, total - frequency) + 0.5) / (frequency + 0.5));
}

export function saturation(count: number, relativeLength: number, k1: number, b: number): number {
  return (count * (k1 + 1)) / (count + k1 * (1 - b + b * relativeLength));
}

/** Passages with a score from the postings. */
export class Candidates {
  readonly nums: Int32Array;
  readonly scores: Float32Array;
  /** The shares of the score that come from nearby messages, and from the whole conversation or document. */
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

/** Reused between searches, which is safe as scoring never awaits. Each search zeroes what it touched. */
const scratch = {
  own: new Float32Array(),
  touched: new Int32Array(),
  counts: new Int32Array(),
  wholes: new Float32Array(),
};

function reserve(size: number): typeof scratch {
  if (scratch.own.length < size) {
    const room = Math.ceil(size * 1.25);
    Object.assign(scratch, {
      own: new Float32Array(room),
      touched: new Int32Array(room),
      counts: new Int32Array(room),
      wholes: new Float32Array(room),
    });
  }
  return scratch;
}

const PRESENT = 1e-9;

export interface FirstStage {
  table: PassageTable;
  terms: ScoredTerm[];
  preferences: Preferences;
  /** Also offer messages that hold no query term, but stand beside one that does. */
  withNeighbours: boolean;
  admits: ((num: number) => boolean) | undefined;
}

/** BM25 of each passage, plus that of its neighbours and of its whole conversation or document. */
export function scorePostings({ table, terms, preferences, withNeighbours, admits }: FirstStage): Candidates {
  const { own, touched, counts, wholes } = reserve(table.end);
  const { length, group, groupLength, previous, next, speaker } = table;
  const { k1, b, groupK1, groupB } = WEIGHTS;
  const perLength = table.passages / table.totalLength;
  const perGroupLength = groupLength.length / table.totalLength;
  let size = 0;
  let groups: number[] = [];
  let value = 0;
  const visit = (num: number, count: number): void => {
    if (own[num] === 0) touched[size++] = num;
    own[num]! += value * saturation(count, length[num]! * perLength, k1, b) + PRESENT;
    if (counts[group[num]!] === 0) groups.push(group[num]!);
    counts[group[num]!]! += count;
  };
  for (const term of terms) {
    value = term.value;
    groups = [];
    term.list.forEach(visit);
    const groupValue = term.weight * rarity(groups.length, groupLength.length);
    for (const index of groups) {
      wholes[index]! += groupValue * saturation(counts[index]!, groupLength[index]! * perGroupLength, groupK1, groupB);
      counts[index] = 0;
    }
  }
  for (let index = withNeighbours ? size - 1 : -1; index >= 0; index--) {
    const num = touched[index]!;
    if (speaker[num] === 0) continue;
    for (const beside of [previous[num]!, next[num]!]) {
      if (beside === 0 || own[beside] !== 0) continue;
      own[beside] = PRESENT;
      touched[size++] = beside;
    }
  }
  const all = touched.subarray(0, size);
  const candidates = new Candidates(admits ? all.filter(admits) : all.slice());
  for (let index = 0; index < candidates.nums.length; index++) {
    const num = candidates.nums[index]!;
    const before = previous[num]!;
    const after = next[num]!;
    const isMessage = speaker[num] !== 0;
    const nearby = isMessage
      ? WEIGHTS.previousMessage * own[before]! +
        WEIGHTS.nextMessage * own[after]! +
        WEIGHTS.secondMessage * (own[previous[before]!]! + own[next[after]!]!)
      : 0;
    const whole = (isMessage ? WEIGHTS.conversation : WEIGHTS.document) * wholes[group[num]!]!;
    candidates.nearby[index] = nearby;
    candidates.whole[index] = whole;
    candidates.scores[index] = (own[num]! + nearby + whole) * preferences.factor(num);
  }
  for (const num of all) own[num] = wholes[group[num]!] = 0;
  return candidates;
}
