import { hashOf } from "../../base/text/analyser.ts";
import type { Span } from "../../base/text/periods.ts";
import type { Query } from "../../base/text/query.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import { ASSISTANT, USER } from "./sessions.ts";
import { TUNING } from "./weights.ts";

const TOLD_WITHIN_MS = 10 * 86_400_000;

/** What a search favours without filtering. */
export interface Leanings {
  project?: string;
  periods: Span[];
}

/** Factors on a passage's score, from its traits alone, so that they act before the cut. */
export class Preferences {
  readonly #table: PassageTable;
  readonly #speakers = new Map<number, number>();
  readonly #project: number;
  readonly #periods: Span[];

  constructor(table: PassageTable, query: Query, { project, periods }: Leanings) {
    this.#table = table;
    this.#project = project === undefined ? -1 : hashOf(project);
    this.#periods = periods;
    for (const { term, isContent } of query.terms) {
      if (isContent && term !== USER && term !== ASSISTANT && table.speakers.has(term))
        this.#speakers.set(term, TUNING.speaker);
    }
    if (query.isFirstPerson && table.speakers.has(USER)) this.#speakers.set(USER, TUNING.asker);
  }

  /** No passage's factor is higher, and none is below 1. */
  get most(): number {
    const period = this.#periods.length > 0 ? TUNING.period : 1;
    return Math.max(1, ...this.#speakers.values()) * period * (this.#project === -1 ? 1 : TUNING.currentProject);
  }

  speaker(num: number): number {
    return this.#speakers.size === 0 ? 1 : (this.#speakers.get(this.#table.speaker[num]!) ?? 1);
  }

  period(num: number): number {
    if (this.#periods.length === 0) return 1;
    const time = this.#table.minute[num]! * 60_000;
    for (const { from, to } of this.#periods) {
      if (time < from || time >= to + TOLD_WITHIN_MS) continue;
      if (time < to) return TUNING.period;
      return this.#table.group[num] === 0 ? 1 : TUNING.afterPeriod;
    }
    return 1;
  }

  /** The index holds the project that a passage was stored under. Where its memory is at hand, that knows of a move. */
  project(num: number, memory?: MemoryHead): number {
    const project = memory ? hashOf(memory.project ?? "") : this.#table.project[num];
    return this.#project !== -1 && project === this.#project ? TUNING.currentProject : 1;
  }

  factor(num: number, memory?: MemoryHead): number {
    return this.speaker(num) * this.period(num) * this.project(num, memory);
  }
}
