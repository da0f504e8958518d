import { indexReaderOf } from "../../memory/keyword-index/reader.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import type { Context } from "../../store/runtime/context.ts";
import { scorePostings } from "../search/first-stage.ts";
import { Preferences } from "../search/preferences.ts";
import { isNearInMeaning, isPlain, signalsOf } from "./gate.ts";
import { admitter, bestFirst, poolOf, type Scope } from "./passages.ts";
import { type Prompt, readPrompt } from "./prompt.ts";
import { Reader, type Reading } from "./reading.ts";
import { cutterOf, type Sentence } from "./sentences.ts";
import { themeOf } from "./theme.ts";
import { type Features, IN_HAND, REACH, SENTENCE_WEIGHTS, type Signals, weigh } from "./weights.ts";
import { wordsOf } from "./words.ts";

/** A sentence of earlier work, with what speaks for telling it. */
export interface Candidate {
  memory: MemoryHead;
  text: string;
  /** In its memory. */
  start: number;
  end: number;
  tokens: number;
  features: Features;
  /** The words of the prompt's subject that it holds. */
  shared: string[];
  /** It plainly bears on the prompt. */
  isPlain: boolean;
}

/** The conversation as far as it has come. */
export interface Situation extends Scope {
  prompt: Prompt;
  /** The last turns, and the names of the files and the branch in hand. */
  earlier: string[];
  /** The names of those files alone. */
  inHand: string[];
  /** How many prompts came before. */
  turn: number;
}

type Cut = Reading & { sentences: Sentence[]; isPlain: boolean };

function candidatesOf(passages: Cut[], reader: Reader, theme: Map<number, number>, turn: number): Candidate[] {
  const most = Math.max(1e-6, ...passages.map(({ whole }) => whole.words));
  const candidates = passages.flatMap(({ passage, features: known, whole, coverage, sentences, isPlain }) =>
    sentences.map(({ text, tokens, form, terms, start, end }, at): Candidate => {
      const { memory } = passage;
      const { words, focus, sharpest, earlierWords, shared } = reader.overlapOf(terms);
      const size = Math.sqrt(terms.length + 3);
      const features = {
        ...known,
        ...form,
        resumes: turn === 0 ? known.recent * known.lastExchange : 0,
        proposal: Number(memory.context?.proposal === true),
        passageWords: whole.words / most,
        coverage,
        shares: Number(shared.length > 0),
        words: words / most,
        density: (4 * words) / most / size,
        focus: Math.log1p(focus),
        sharpest,
        earlierWords: Math.log1p(earlierWords),
        theme: terms.reduce((sum, term) => sum + (theme.get(term) ?? 0), 0) / size,
        userWish: known.user * form.wish,
        userQuestion: known.user * form.question,
        leads: Number(at === 0),
        opening: Number(passage.start === 0 && at === 0),
      };
      const place = { start: passage.start + start, end: passage.start + end };
      const bears = shared.length > 0 || isNearInMeaning(known);
      return { memory, text, ...place, tokens, features, shared, isPlain: isPlain && bears };
    }),
  );
  const strongest = candidates.reduce((top, { features }) => Math.max(top, features.theme), 1e-6);
  for (const { features } of candidates) features.theme /= strongest;
  return candidates;
}

/** Most prompts need nothing. Unless `readsOn` agrees after the first few passages, only plain matches are given. */
export function evidenceFor(
  context: Context,
  situation: Situation,
  readsOn: (signals: Signals) => Promise<boolean>,
  inMeaning = new Map<number, number>(),
): Promise<Candidate[]> {
  const { prompt, earlier, turn } = situation;
  const { query } = prompt;
  const background = earlier.length > 0 ? readPrompt(earlier.join("\n")).query : undefined;
  return indexReaderOf(context).read(async (searcher) => {
    const { table } = searcher;
    const admits = await admitter(context, searcher, situation);
    const words = await wordsOf(searcher, query, background, admits);
    const preferences = new Preferences(table, { ...query, isFirstPerson: false }, { periods: [] });
    const scored = scorePostings({ table, terms: words.read, preferences, query, admits });
    const take = bestFirst(context, table, situation, poolOf(table, scored, admits, inMeaning));
    const reader = new Reader(words, prompt);
    const next = async (count: number): Promise<Reading[]> => (await take(count)).map((found) => reader.read(found));

    const leading = await next(REACH.leading);
    const isWanted = await readsOn(signalsOf(leading, words, situation));
    const plain = new Set(leading.filter(isPlain));
    const cut = cutterOf(context);
    const passages = (isWanted ? [...leading, ...(await next(REACH.further))] : [...plain])
      .map((reading) => ({ ...reading, sentences: cut(reading.passage), isPlain: plain.has(reading) }))
      .sort((a, b) => b.passage.num - a.passage.num);
    return candidatesOf(passages, reader, await themeOf(searcher, words, passages), turn);
  });
}

export type Ranked = Candidate & { score: number };

export function rank(candidates: Candidate[], { inHand }: Situation): Ranked[] {
  const scoreOf = ({ features, text }: Candidate): number =>
    weigh(features, SENTENCE_WEIGHTS) + (inHand.some((name) => text.includes(name)) ? IN_HAND : 0);
  const ranked = candidates.map((one) => Object.assign(one, { score: scoreOf(one) }));
  return ranked.sort((a, b) => b.score - a.score);
}
