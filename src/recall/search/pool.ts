import { mayBeSameRun } from "../../memory/keyword-index/style.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import { areAlikeInLength } from "./copies.ts";
import { type Genre, scoreOf } from "./features.ts";
import type { Hit, Match } from "./hit.ts";
import type { ScoredTerm } from "./vocabulary.ts";
import { WEIGHTS } from "./weights.ts";

/** A candidate whose text is unread, with the best that the text could turn out to be. */
export interface Prospect {
  num: number;
  match: Match;
}

/** Stands for the count of a term whose postings were too many to load. */
const ANY_COUNT = 1_000;

/** By passage, its row plus one. It is all zeros between uses, none of which awaits. */
let rows = new Int32Array();

/** For each of these passages, how often it holds each term. */
export function countsIn({ end }: PassageTable, terms: ScoredTerm[], nums: number[]): Int32Array[] {
  if (rows.length < end) rows = new Int32Array(Math.ceil(end * 1.25));
  const width = terms.length;
  const counts = new Int32Array(nums.length * width);
  for (const [row, num] of nums.entries()) rows[num] = row + 1;
  for (const [place, { list, overall }] of terms.entries()) {
    if (overall === 0) continue;
    if (list.isLoaded) fillColumn(counts, place, width, list.decode());
    else for (let at = place; at < counts.length; at += width) counts[at] = ANY_COUNT;
  }
  for (const num of nums) rows[num] = 0;
  return nums.map((_, row) => counts.subarray(row * width, (row + 1) * width));
}

function fillColumn(counts: Int32Array, place: number, width: number, postings: Int32Array): void {
  for (let at = 0; at < postings.length; at += 2) {
    const row = rows[postings[at]!]!;
    if (row !== 0) counts[(row - 1) * width + place] = postings[at + 1]!;
  }
}

interface Rated extends Prospect {
  ceiling: number;
  /** Its ceiling as a document, by which genres are levelled. */
  ownCeiling: number;
}

/** The hits so far, of the pool's genre. */
export interface Standing {
  /** Those that fill the places asked for, best first, without their copies. */
  placed: Hit[];
  /** What scores less than this is not shown. */
  bar: number;
  /** The best score of one as a document. */
  bestOwn: number;
  /** Those that count only if their conversation holds evidence. */
  doubtful: Hit[];
}

/**
 * Candidates of one genre. Reading a text costs ten times what rating it from the index does, so a text is read only
 * if it could change what is shown.
 */
export class Pool {
  readonly #genre: Genre;
  readonly #table: PassageTable;
  readonly #all = new Map<number, Rated>();
  #unread: Rated[];

  constructor(table: PassageTable, genre: Genre, prospects: Prospect[]) {
    this.#genre = genre;
    this.#table = table;
    for (const { num, match } of prospects) {
      const { features } = match;
      const [ceiling, ownCeiling] = [scoreOf(features, WEIGHTS[genre]), scoreOf(features, WEIGHTS.document)];
      this.#all.set(num, { num, match, ceiling, ownCeiling });
    }
    this.#unread = [...this.#all.values()].sort((a, b) => b.ceiling - a.ceiling || b.num - a.num);
  }

  get unread(): number[] {
    return this.#unread.map(({ num }) => num);
  }

  takeBest(count: number): number[] {
    return this.#unread.splice(0, count).map(({ num }) => num);
  }

  /** Those that could take a place, be counted as a copy, lead their genre, or vouch for a doubtful hit. */
  takeRivals({ placed, bar, bestOwn, doubtful }: Standing): number[] {
    const { conversation } = this.#table;
    const shown = placed.flatMap(({ passage }) => this.#all.get(passage.num) ?? []);
    const unbacked = doubtful.flatMap(({ score, passage }) => (score >= bar ? conversation[passage.num]! : []));
    const matters = (one: Rated): boolean =>
      one.ceiling >= bar ||
      one.ownCeiling > bestOwn ||
      (one.match.isEvidence && unbacked.includes(conversation[one.num]!)) ||
      shown.some((other) => this.#mayRepeat(one, other));
    const rivals = new Set(this.#unread.filter(matters));
    this.#unread = this.#unread.filter((one) => !rivals.has(one));
    return [...rivals].map(({ num }) => num);
  }

  #mayRepeat(one: Prospect, other: Prospect): boolean {
    const { style, length, speaker } = this.#table;
    if (this.#genre === "step") return mayBeSameRun(style[one.num]!, style[other.num]!);
    if (speaker[one.num] !== speaker[other.num] || !areAlikeInLength(length[one.num]!, length[other.num]!))
      return false;
    const [its, theirs] = [one.match.held.counts, other.match.held.counts];
    for (let at = 0; at < its.length; at++) if (its[at] !== theirs[at]) return false;
    return true;
  }
}
