import type { Context } from "../../store/runtime/context.ts";
import { coverage } from "../search/vocabulary.ts";
import type { Situation } from "./evidence.ts";
import { PAIR, type Reading } from "./reading.ts";
import { latestPrompts } from "./sql.ts";
import { GATE_WEIGHTS, RESTRAINT, type Signals, weigh } from "./weights.ts";
import type { Words } from "./words.ts";

const REFERS_BACK =
  /\b(?:again|still|last time|earlier|before|yesterday|previous(?:ly)?|already|remember|recent(?:ly)?|same|continue|resume|we (?:had|did|\w+ed))\b|又|[還还]是|之前|上次|昨天|以前|最近|[繼继][續续]|一[樣样]|また|まだ|前回|続き|다시|아직|지난|이전/i;
const OPENING = 300;
const BARE_WORDS = 2;

const PLAIN = {
  /** A note that holds this much of the prompt, and two of its words, plainly bears on it. */
  note: 0.5,
  /** So does a message that holds this much, in words that few conversations share. */
  message: 0.75,
  focus: 1.8,
  /** Or either, when it is this near in meaning. */
  meaning: 0.6,
};

export function isNearInMeaning({ meaning }: { meaning: number }): boolean {
  return meaning >= PLAIN.meaning;
}

/** It is told whatever the odds are. */
export function isPlain({ passage, features, whole, coverage }: Reading): boolean {
  if (isNearInMeaning(features)) return true;
  return passage.memory.conversation
    ? coverage >= PLAIN.message && whole.focus >= PLAIN.focus
    : coverage >= PLAIN.note && whole.shared.length >= 2;
}

/** What the prompt and the leading passages say of whether earlier work is needed. */
export function signalsOf(leading: Reading[], words: Words, { prompt, turn }: Situation): Signals {
  const { terms, places, concepts, units, exchangesAConversation } = words;
  const store = { counts: terms.map(({ list }) => list.frequency), concepts: concepts.map(() => 1) };
  const subject = [...prompt.subject.keys()].map((term) => terms[places.get(term) ?? -1]);
  const size = subject.reduce((sum, term) => sum + (term?.kind === "pair" ? PAIR : 1), 0);
  const most = Math.max(1e-6, ...leading.map(({ whole }) => whole.words));
  const chances = leading.map(({ promise, whole }) => Math.exp(promise + (2 * whole.words) / most));
  const all = chances.reduce((sum, chance) => sum + chance, 0);
  const mean = (measure: (one: Reading) => number): number =>
    leading.reduce((sum, one, at) => sum + (chances[at]! / all) * measure(one), 0);
  return {
    base: 1,
    first: Number(turn === 0),
    opensLong: turn === 0 ? Math.log(exchangesAConversation) : 0,
    bare: Number(size <= BARE_WORDS),
    followsUp: subject.filter((term) => term?.also).length / subject.length,
    refersBack: Number(REFERS_BACK.test(prompt.query.text.slice(0, OPENING))),
    unknown: 1 - coverage(units[0]!, store),
    askedBefore: Math.max(0, ...leading.map(({ features, coverage }) => features.user * coverage)),
    words: Math.log1p(most),
    focus: mean(({ whole }) => Math.log1p(whole.focus)),
    coverage: mean(({ coverage }) => coverage),
    earlierWords: mean(({ whole }) => Math.log1p(whole.earlierWords)),
  };
}

/** How far the bar rises where recall spoke at more of the latest prompts than tend to need it. */
export function restraintAfter(spoke: boolean[]): number {
  const excess = spoke.filter(Boolean).length - RESTRAINT.share * spoke.length;
  return (RESTRAINT.weight * Math.max(0, excess)) / (spoke.length + RESTRAINT.fewPrompts);
}

export async function shouldSpeak({ db, caller }: Context, signals: Signals): Promise<boolean> {
  const odds = weigh(signals, GATE_WEIGHTS);
  return odds >= 0 && odds >= restraintAfter(await latestPrompts(db, caller.agent, RESTRAINT.prompts));
}
