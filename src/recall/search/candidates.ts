import type { Preferences } from "./preferences.ts";
import { TUNING } from "./weights.ts";

/** The features that a message has from what was said around it. */
type Surroundings = Record<"nearby" | "conversation" | "exchange" | "request" | "conclusion", Float32Array>;

const LEFT_OUT = Number.NEGATIVE_INFINITY;

/** Passages with a score from the postings. */
export class Candidates {
  nums: Int32Array;
  scores: Float32Array;
  /** Undefined in a store without messages. */
  around: Surroundings | undefined;
  /** Where passages were skipped: the most that one of them could score, and how to get them all. */
  skipped: { ceiling: number; all(): Candidates } | undefined;
  #ranked = { count: 0, indexes: [] as number[] };

  constructor(nums: Int32Array) {
    this.nums = nums;
    this.scores = new Float32Array(nums.length);
  }

  /** The indexes of the best `count`, best first. Asking for more than before may change every index. */
  best(count: number): number[] {
    if (count > this.#ranked.count) this.#ranked = { count, indexes: this.#rank(count) };
    const last = this.#ranked.indexes[count - 1];
    if (!this.skipped || (last !== undefined && this.scores[last]! > this.skipped.ceiling))
      return this.#ranked.indexes.slice(0, count);
    this.#complete();
    return this.best(count);
  }

  #complete(): void {
    if (!this.skipped) return;
    const { nums, scores, around } = this.skipped.all();
    Object.assign(this, { nums, scores, around, skipped: undefined });
    this.#ranked = { count: 0, indexes: [] };
  }

  /** It prunes as it goes, so that it never sorts them all. */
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

  /** The same with every index kept, but only those that pass the test are ranked. */
  only(passes: (num: number) => boolean): Candidates {
    this.#complete();
    const { nums, scores, around } = this;
    const part = new Candidates(nums);
    for (let index = 0; index < nums.length; index++)
      part.scores[index] = passes(nums[index]!) ? scores[index]! : LEFT_OUT;
    part.around = around;
    return part;
  }

  /** Those that share about as much with the query as this one does, and pass the test. */
  alike(num: number, preferences: Preferences, passes: (num: number) => boolean): Candidates {
    this.#complete();
    const { nums, scores } = this;
    const plain = (index: number): number => scores[index]! / preferences.factor(nums[index]!);
    const floor = TUNING.version * plain(nums.indexOf(num));
    const kept: number[] = [];
    // No preference is below 1, so the first test spares most of the second.
    for (let index = 0; index < nums.length; index++)
      if (scores[index]! >= floor && passes(nums[index]!) && plain(index) >= floor) kept.push(index);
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
    const { nums, scores, around } = this;
    const subset = new Candidates(new Int32Array(indexes.map((index) => nums[index]!)));
    const pick = (values: Float32Array): Float32Array => new Float32Array(indexes.map((index) => values[index]!));
    subset.scores = pick(scores);
    subset.around = around && surroundings((name) => pick(around[name]));
    return subset;
  }
}

export function surroundings(valuesOf: (name: keyof Surroundings) => Float32Array): Surroundings {
  return {
    nearby: valuesOf("nearby"),
    conversation: valuesOf("conversation"),
    exchange: valuesOf("exchange"),
    request: valuesOf("request"),
    conclusion: valuesOf("conclusion"),
  };
}
