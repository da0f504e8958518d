import { groupBy } from "../../base/group-by.ts";
import { scanTerms, sieveFor } from "../../base/text/analyser.ts";
import { indexReaderOf } from "../../memory/keyword-index/reader.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import type { Context } from "../../store/runtime/context.ts";
import { scorePostings } from "../search/first-stage.ts";
import { Preferences } from "../search/preferences.ts";
import { coverage } from "../search/vocabulary.ts";
import { admitter, type Found, poolOf, readBest, type Scope } from "./passages.ts";
import { type Prompt, readPrompt } from "./prompt.ts";
import { cutterOf, type Sentence } from "./sentences.ts";
import { type Features, type PromptSignals, SENTENCE_WEIGHTS, type Signals, weigh } from "./weights.ts";
import { type Words, wordsOf } from "./words.ts";

const REFERS_BACK =
  /\b(?:again|still|last time|earlier|before|yesterday|previous(?:ly)?|already|remember|recent(?:ly)?|same|continue|resume|we (?:had|did|\w+ed))\b|又|[還还]是|之前|上次|昨天|以前|最近|[繼继][續续]|一[樣样]|また|まだ|前回|続き|다시|아직|지난|이전/i;
/** A word in a script without spaces has about one pair for each two characters, and other pairs that span two words. */
const PAIR = 0.5;
const OPENING = 300;
const LEADING = 20;

/** A sentence of earlier work, with what speaks for telling it. */
export interface Candidate {
  memory: MemoryHead;
  text: string;
  /** In its memory. */
  start: number;
  end: number;
  tokens: number;
  features: Features;
  /** The words of the prompt's subject that it holds, and how many its passage does. */
  shared: string[];
  sharedByPassage: number;
}

/** The conversation as far as it has come. */
export interface Situation extends Scope {
  prompt: Prompt;
  /** The last turns, and the names of the files and the branch in hand. */
  earlier: string[];
  /** How many prompts came before. */
  turn: number;
}

/** What a text holds of the prompt. */
class Overlap {
  /** In rare words: of the prompt, and of the turns before it. */
  words = 0;
  earlierWords = 0;
  /** The words of its subject, each counting as far as few conversations hold it. */
  focus = 0;
  sharpest = 0;
  readonly shared: string[] = [];
}

type Reading = Found & { whole: Overlap; coverage: number; sentences: { sentence: Sentence; own: Overlap }[] };

/** Measures a passage's sentences against the prompt, in one pass over each. */
function readerOf(words: Words, { subject }: Prompt): (found: Found, sentences: Sentence[]) => Reading {
  const { terms, places, units, concepts, focus, rarest } = words;
  const sieve = sieveFor(terms);
  const untranslated = concepts.map(() => 0);
  const add = (overlap: Overlap, place: number): void => {
    const { term, kind, also, overall, rarity } = terms[place]!;
    const value = (rarity / rarest) * (kind === "pair" || kind === "character" ? PAIR : 1 / 1.5);
    overlap.words += (overall - also) * value;
    overlap.earlierWords += also * value;
    if (!subject.has(term)) return;
    const sharpness = (focus.get(term) ?? 0) ** 2 * (kind === "pair" ? PAIR : 1);
    overlap.focus += sharpness;
    overlap.sharpest = Math.max(overlap.sharpest, sharpness);
    overlap.shared.push(subject.get(term)!);
  };
  return (found, cut) => {
    const lastIn = new Int32Array(terms.length);
    const whole = new Overlap();
    const sentences = cut.map((sentence, at) => {
      const own = new Overlap();
      const visit = (term: number): void => {
        const place = places.get(term);
        if (place === undefined || lastIn[place] === at + 1) return;
        add(own, place);
        if (lastIn[place] === 0) add(whole, place);
        lastIn[place] = at + 1;
      };
      scanTerms(sentence.normalised, visit, sieve);
      return { sentence, own };
    });
    return { ...found, whole, sentences, coverage: coverage(units[0]!, { counts: lastIn, concepts: untranslated }) };
  };
}

/** By name, how many of the passages hold it: what the work was about is named again and again. */
function mentionsIn(readings: Reading[]): Map<string, number> {
  const mentions = new Map<string, number>();
  for (const { sentences } of readings)
    for (const name of new Set(sentences.flatMap(({ sentence }) => sentence.names)))
      mentions.set(name, (mentions.get(name) ?? 0) + 1);
  return mentions;
}

function candidatesOf(readings: Reading[], { prompt, turn }: Situation): Candidate[] {
  const most = Math.max(1e-6, ...readings.map(({ whole }) => whole.words));
  const mentions = mentionsIn(readings);
  return readings.flatMap(({ passage, features: known, whole, coverage, sentences }) =>
    sentences.map(({ sentence, own }, at): Candidate => {
      const { text, tokens, form, names } = sentence;
      const fresh = names.filter((name) => !prompt.query.text.includes(name));
      const features = {
        ...known,
        ...form,
        resumes: turn === 0 ? known.recent * known.lastExchange : 0,
        proposal: Number(passage.memory.context?.proposal === true),
        passageWords: whole.words / most,
        passageFocus: Math.log1p(whole.focus),
        coverage,
        words: own.words / most,
        focus: Math.log1p(own.focus),
        sharpest: own.sharpest,
        earlierWords: Math.log1p(own.earlierWords),
        wordsBefore: (sentences[at - 1]?.own.words ?? 0) / most,
        central: Math.log(Math.max(1, ...fresh.map((name) => mentions.get(name)!))),
        userWish: known.user * form.wish,
        opening: Number(passage.start === 0 && at === 0),
      };
      const [start, end] = [passage.start + sentence.start, passage.start + sentence.end];
      const { memory } = passage;
      return { memory, text, start, end, tokens, features, shared: own.shared, sharedByPassage: whole.shared.length };
    }),
  );
}

function signalsOf(readings: Reading[], words: Words, { prompt, turn }: Situation): PromptSignals {
  const { terms, places, concepts, units } = words;
  const store = { counts: terms.map(({ list }) => list.frequency), concepts: concepts.map(() => 1) };
  const subject = [...prompt.subject.keys()];
  return {
    base: 1,
    first: Number(turn === 0),
    followsUp: subject.filter((term) => terms[places.get(term) ?? -1]?.also).length / subject.length,
    refersBack: Number(REFERS_BACK.test(prompt.query.text.slice(0, OPENING))),
    unknown: 1 - coverage(units[0]!, store),
    askedBefore: Math.max(0, ...readings.map(({ features, coverage }) => features.user * coverage)),
  };
}

export function evidenceFor(
  context: Context,
  situation: Situation,
  inMeaning = new Map<number, number>(),
): Promise<{ candidates: Candidate[]; signals: PromptSignals }> {
  const { prompt, earlier } = situation;
  const { query } = prompt;
  const background = earlier.length > 0 ? readPrompt(earlier.join("\n")).query : undefined;
  return indexReaderOf(context).read(async (searcher) => {
    const { table } = searcher;
    const admits = await admitter(context, searcher, situation);
    const words = await wordsOf(searcher, query, background, admits);
    const preferences = new Preferences(table, { ...query, isFirstPerson: false }, { periods: [] });
    const pool = poolOf(
      table,
      scorePostings({ table, terms: words.read, preferences, query, admits }),
      admits,
      inMeaning,
    );
    const [read, cut] = [readerOf(words, prompt), cutterOf(context)];
    const readings = (await readBest(context, table, situation, pool)).map((found) => read(found, cut(found.passage)));
    return { candidates: candidatesOf(readings, situation), signals: signalsOf(readings, words, situation) };
  });
}

export type Ranked = Candidate & { score: number };

export function rank(candidates: Candidate[]): Ranked[] {
  const ranked = candidates.map((one) => Object.assign(one, { score: weigh(one.features, SENTENCE_WEIGHTS) }));
  return ranked.sort((a, b) => b.score - a.score);
}

/** Adds what the leading sentences say, each as far as it is likely to be the one that is needed. */
export function withOrder(signals: PromptSignals, ranked: Ranked[]): Signals {
  const leading = ranked.slice(0, LEADING);
  const chanceOf = ({ score }: Ranked): number => Math.exp(score - ranked[0]!.score);
  const sum = (some: Ranked[], measure: (one: Ranked) => number = () => 1): number =>
    some.reduce((total, one) => total + chanceOf(one) * measure(one), 0);
  const all = sum(leading) || 1;
  const mean = (name: keyof Features): number => sum(leading, ({ features }) => features[name]) / all;
  const byConversation = [...groupBy(leading, ({ memory }) => memory.conversation ?? "").values()];
  return {
    ...signals,
    passageFocus: mean("passageFocus"),
    earlierWords: mean("earlierWords"),
    agreement: Math.max(0, ...byConversation.map((own) => sum(own))) / all,
  };
}
