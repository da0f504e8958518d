// The two small models that bench/fit.ts fits: the ranker's weights, and the odds that a store answers.
import { EVIDENCE, type Features, TRAITS } from "../src/recall/search/features.ts";
import { oddsOf, SIGNALS, type Signals } from "../src/recall/search/weak.ts";

export type Weights = Record<string, number>;

/** Adam, from `start`, with a pull back to it that keeps a small sample from moving a weight far. */
export function descend<Model extends Weights>(
  start: Model,
  pull: number,
  steps: number,
  addSlope: (at: Model, slope: Weights) => void,
  bound: (name: string, value: number) => number,
): Model {
  const at: Weights = { ...start };
  const zeros = (): Weights => Object.fromEntries(Object.keys(start).map((name) => [name, 0]));
  const [speed, spread] = [zeros(), zeros()];
  for (let step = 1; step <= steps; step++) {
    const slope = zeros();
    addSlope(at as Model, slope);
    for (const name of Object.keys(start)) {
      const whole = slope[name]! + pull * (at[name]! - start[name]!);
      speed[name] = 0.8 * speed[name]! + 0.2 * whole;
      spread[name] = 0.99 * spread[name]! + 0.01 * whole ** 2;
      const move = speed[name]! / (1 - 0.8 ** step) / (Math.sqrt(spread[name]! / (1 - 0.99 ** step)) + 1e-9);
      at[name] = bound(name, at[name]! - 0.08 * (1 - step / steps) * move);
    }
  }
  return Object.fromEntries(Object.entries(at).map(([name, value]) => [name, Math.round(value * 100) / 100])) as Model;
}

export interface Ranking {
  weight: number;
  /** `gain` is 1 for a passage that answers, and a little for another of a conversation that does. */
  candidates: { features: Features; gain: number }[];
}

/** A candidate is taken to be chosen in proportion to this power of its score. */
const SHARPNESS = 6;
/** The unit of the other weights, and preferences that the suites cannot judge. */
const FIXED = new Set(["terms", "phrase", "period", "project"]);

/** Makes it likely that the chosen candidate is one that answers. */
export function fitRanker(rankings: Ranking[], start: Features, pull: number): Features {
  const usable = rankings.filter(({ candidates }) => candidates.some(({ gain }) => gain > 0));
  const total = usable.reduce((sum, { weight }) => sum + weight, 0);
  const names = [...EVIDENCE, ...TRAITS];
  const rows = usable.map(({ candidates }) =>
    candidates.map(({ features }) => Float64Array.from(names, (name) => features[name])),
  );
  const addSlope = (at: Features, slope: Weights): void => {
    const weights = Float64Array.from(names, (name) => at[name]);
    const sums = new Float64Array(names.length);
    for (const [index, { weight, candidates }] of usable.entries()) {
      const scored = rows[index]!.map((row) => {
        let [evidence, boost] = [1e-6, 0];
        for (let i = 0; i < EVIDENCE.length; i++) evidence += row[i]! * weights[i]!;
        for (let i = EVIDENCE.length; i < names.length; i++) boost += row[i]! * weights[i]!;
        return { row, evidence, chance: Math.exp(SHARPNESS * (Math.log(evidence) + boost)) };
      });
      const all = scored.reduce((sum, { chance }) => sum + chance, 0);
      const right = scored.reduce((sum, { chance }, rank) => sum + chance * candidates[rank]!.gain, 0);
      for (const [rank, { row, evidence, chance }] of scored.entries()) {
        const push = (SHARPNESS * weight * chance * (1 / all - candidates[rank]!.gain / right)) / total;
        for (let i = 0; i < names.length; i++) sums[i]! += (push * row[i]!) / (i < EVIDENCE.length ? evidence : 1);
      }
    }
    for (const [i, name] of names.entries()) slope[name] = FIXED.has(name) ? 0 : sums[i]!;
  };
  const isEvidence = new Set<string>(EVIDENCE);
  return descend(start, pull, 60, addSlope, (name, value) => (isEvidence.has(name) ? Math.max(0, value) : value));
}

export interface Verdict {
  signals: Signals;
  isAnswered: boolean;
  weight: number;
}

/** Logistic regression. */
export function fitOdds(verdicts: Verdict[]): Signals {
  const total = verdicts.reduce((sum, { weight }) => sum + weight, 0);
  const addSlope = (at: Signals, slope: Weights): void => {
    for (const { signals, isAnswered, weight } of verdicts) {
      const error = 1 / (1 + Math.exp(-3 * oddsOf(signals, at))) - Number(isAnswered);
      for (const name of SIGNALS) slope[name]! += (3 * weight * error * signals[name]) / total;
    }
  };
  const start = Object.fromEntries(SIGNALS.map((name) => [name, 0])) as Signals;
  // More of the query found must never count against an answer, whatever a small sample says.
  const bound = (name: string, value: number): number =>
    name === "base" ? value : name === "unknown" || name === "nameless" ? Math.min(0, value) : Math.max(0, value);
  return descend(start, 0.004, 250, addSlope, bound);
}

/** Moves the zero of the odds to where the share `doubts` of answered questions falls below it. */
export function calibrate(fitted: Signals, verdicts: Verdict[], doubts: number): Signals {
  const answered = verdicts
    .filter(({ isAnswered }) => isAnswered)
    .map(({ signals, weight }) => ({ odds: oddsOf(signals, fitted), weight }));
  let left = doubts * answered.reduce((sum, { weight }) => sum + weight, 0);
  const edge = answered
    .sort((a, b) => a.odds - b.odds)
    .find(({ weight }) => {
      left -= weight;
      return left < 0;
    })!;
  return { ...fitted, base: Math.ceil((fitted.base - edge.odds) * 100) / 100 };
}
