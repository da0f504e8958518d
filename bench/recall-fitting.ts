// The two models of recall, fitted to replayed histories and scored on them.
import { handOver, offerOf, worthTelling } from "../src/recall/unasked/choice.ts";
import type { Ranked } from "../src/recall/unasked/evidence.ts";
import { restraintAfter } from "../src/recall/unasked/gate.ts";
import { Handover } from "../src/recall/unasked/handover.ts";
import { framed } from "../src/recall/unasked/text.ts";
import {
  type Features,
  GATE_WEIGHTS,
  RESTRAINT,
  SENTENCE_WEIGHTS,
  type Signals,
  weigh,
} from "../src/recall/unasked/weights.ts";
import { descend, type Weights } from "./descent.ts";
import { FEATURES, type Played, type Turn } from "./histories.ts";
import type { Need } from "./suites.ts";

const BUDGET = 400;
/** No budget holds more sentences. */
const RANKED = 80;
/** What a sentence is worth when only a later prompt of the conversation needs it. */
const NEEDED_LATER = 0.3;
/** Towards zero, since there are few labels. */
const PULL = { sentences: 0.02, gate: 0.004 };

export interface History {
  suite: string;
  developer: string;
  conversations: Played[];
}

export interface Model {
  sentences: Features;
  gate: Signals;
}

const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

export function holds(text: string, { answer }: Need): boolean {
  const whole = plain(text);
  return answer.some((phrase) => whole.includes(plain(phrase)));
}

function scoresOf({ candidates, features }: Turn, weights: Features): Float64Array {
  const row = Float64Array.from(FEATURES, (name) => weights[name]);
  const scores = new Float64Array(candidates.length);
  for (let at = 0, cell = 0; at < scores.length; at++)
    for (let i = 0; i < row.length; i++) scores[at]! += row[i]! * features[cell++]!;
  return scores;
}

function rankedAt(turn: Turn, weights: Features, count = RANKED): Ranked[] {
  const scores = scoresOf(turn, weights);
  const inOrder = [...scores.keys()].sort((a, b) => scores[b]! - scores[a]!);
  const best = inOrder.filter((at, place) => place < count || turn.candidates[at]!.isPlain);
  return best.map((at) => {
    const features = Object.fromEntries(FEATURES.map((name, i) => [name, turn.features[at * FEATURES.length + i]]));
    return { ...turn.candidates[at]!, features: features as Features, score: scores[at]! };
  });
}

/** So that a developer with many labels does not decide for all. */
const weightIn = (count: number): number => 1 / Math.sqrt(count);
const zeros = <Values extends object>(names: Values): Values =>
  Object.fromEntries(Object.keys(names).map((name) => [name, 0])) as Values;

interface Example {
  turn: Turn;
  gains: number[];
  weight: number;
}

const examples = new WeakMap<History, Example[]>();

function examplesOf(history: History): Example[] {
  if (examples.has(history)) return examples.get(history)!;
  const all = history.conversations.flatMap(({ turns }) =>
    turns.flatMap((turn, at) => {
      const later = at === 0 ? turns.slice(1).flatMap(({ need }) => need ?? []) : [];
      const needs = turn.need ? [turn.need] : later;
      const gains = turn.candidates.map(({ text }) => Number(needs.some((need) => holds(text, need))));
      return gains.includes(1) ? { turn, gains, weight: turn.need ? 1 : NEEDED_LATER } : [];
    }),
  );
  for (const example of all) example.weight *= weightIn(all.length);
  return examples.set(history, all).get(history)!;
}

/** Makes it likely that a sentence which is drawn by its score holds what was needed. */
export function fitSentences(histories: History[]): Features {
  const all = histories.flatMap(examplesOf);
  const total = all.reduce((sum, { weight }) => sum + weight, 0);
  const addSlope = (at: Features, slope: Weights): void => {
    const sums = new Float64Array(FEATURES.length);
    for (const { turn, gains, weight } of all) {
      const { features } = turn;
      const chances = scoresOf(turn, at).map(Math.exp);
      const any = chances.reduce((sum, chance) => sum + chance, 0);
      const right = chances.reduce((sum, chance, rank) => sum + chance * gains[rank]!, 0);
      for (let rank = 0, cell = 0; rank < chances.length; rank++) {
        const push = (weight * chances[rank]! * (1 / any - gains[rank]! / right)) / total;
        for (let i = 0; i < sums.length; i++) sums[i]! += push * features[cell++]!;
      }
    }
    for (const [i, name] of FEATURES.entries()) slope[name] = sums[i]!;
  };
  const fitted = descend(zeros(SENTENCE_WEIGHTS), PULL.sentences, 60, addSlope, (_, value) => value);
  return { ...fitted, meaning: SENTENCE_WEIGHTS.meaning };
}

/** Tells the prompts that need something from those that do not, and leaves the share `quiet` of the latter alone. */
export function fitGate(histories: History[], sentences: Features, quiet: number): Signals {
  const verdicts = histories.flatMap(({ conversations }) => {
    const labelled = conversations.flatMap(({ turns }) => turns.filter(({ need, isQuiet }) => need || isQuiet));
    return labelled.map((turn) => {
      const { need, signals, isQuiet } = turn;
      const isHelped = need && rankedAt(turn, sentences, 20).some(({ text }) => holds(text, need));
      return { signals, isQuiet, weight: weightIn(labelled.length) * (isHelped ? 3 : 1) };
    });
  });
  const total = verdicts.reduce((sum, { weight }) => sum + weight, 0);
  const addSlope = (at: Signals, slope: Weights): void => {
    for (const { signals, isQuiet, weight } of verdicts) {
      const error = signals ? 1 / (1 + Math.exp(-weigh(signals, at))) - Number(!isQuiet) : 0;
      for (const name in signals) slope[name]! += (weight * error * signals[name as keyof Signals]) / total;
    }
  };
  const gate = descend(zeros(GATE_WEIGHTS), PULL.gate, 150, addSlope, (_, value) => value);
  let [low, high] = [gate.base - 5, gate.base + 5];
  while (high - low > 0.01) {
    const base = (low + high) / 2;
    if (quietWith(histories, { ...gate, base }) >= quiet) low = base;
    else high = base;
  }
  return { ...gate, base: Math.floor(low * 100) / 100 };
}

function speaksAt({ signals }: Turn, gate: Signals, spoke: boolean[]): boolean {
  const odds = signals ? weigh(signals, gate) : -1;
  return odds >= 0 && odds >= restraintAfter(spoke.slice(-RESTRAINT.prompts));
}

/** The share of the prompts that need nothing at which the gate stays shut. */
function quietWith(histories: History[], gate: Signals): number {
  const shut = histories.flatMap(({ conversations }) => {
    const spoke: boolean[] = [];
    return conversations
      .flatMap(({ turns }) => turns)
      .flatMap((turn) => {
        spoke.push(speaksAt(turn, gate, spoke));
        return turn.isQuiet ? !spoke.at(-1) : [];
      });
  });
  return shut.filter(Boolean).length / shut.length;
}

export interface Outcome {
  turn: Turn;
  added: string;
  isHelped: boolean;
  byWakeUp: boolean;
}

/** What each prompt is handed, by the product's own choice among the cached candidates. */
export function outcomesOf({ conversations }: History, { sentences, gate }: Model): Outcome[] {
  const spoke: boolean[] = [];
  return conversations.flatMap(({ wakeUp, turns }) => {
    const heard = wakeUp.map(({ layer, text, source }) => ({ kind: layer, text, target: source }));
    const woken = wakeUp.map(({ text }) => text).join("\n");
    let handed = woken;
    return turns.map((turn) => {
      const handover = new Handover(BUDGET, "UTC", heard, () => undefined);
      const speaks = speaksAt(turn, gate, spoke);
      const ranked = speaks || turn.candidates.some(({ isPlain }) => isPlain) ? rankedAt(turn, sentences) : [];
      handOver(worthTelling(ranked, { speaks }).map(offerOf), handover, () => true);
      const lines = handover.lines();
      spoke.push(lines.length > 0);
      const added = lines.length > 0 ? framed(lines, "UTC") : "";
      heard.push(...lines.map(({ id, kind, text }) => ({ kind, text, target: id })));
      handed += added;
      const { need } = turn;
      return { turn, added, isHelped: !!need && holds(handed, need), byWakeUp: !!need && holds(woken, need) };
    });
  });
}

export function figuresOf(outcomes: Outcome[]): Record<string, number> {
  const percent = (some: Outcome[], passes: (outcome: Outcome) => boolean): number =>
    Math.round((1000 * some.filter(passes).length) / some.length) / 10;
  const moments = outcomes.filter(({ turn }) => turn.need);
  return {
    moments: moments.length,
    helped: percent(moments, ({ isHelped }) => isHelped),
    by_wake_up: percent(moments, ({ byWakeUp }) => byWakeUp),
    within_reach: percent(moments, ({ turn }) => turn.candidates.some(({ text }) => holds(text, turn.need!))),
    quiet: percent(
      outcomes.filter(({ turn }) => turn.isQuiet),
      ({ added }) => added === "",
    ),
    prompt_chars: Math.round(outcomes.reduce((sum, { added }) => sum + added.length, 0) / outcomes.length),
  };
}
