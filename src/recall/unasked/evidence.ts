import { scanTerms, sieveFor } from "../../base/text/analyser.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { conversationHash } from "../../memory/keyword-index/build.ts";
import { indexReaderOf } from "../../memory/keyword-index/reader.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import type { Context } from "../../store/runtime/context.ts";
import { exchangesOf, genreOf } from "../search/sessions.ts";
import { coverage, rarity, type Vocabulary } from "../search/vocabulary.ts";
import { type Found, passagesFor, type Scope } from "./passages.ts";
import { type Prompt, readPrompt } from "./prompt.ts";
import { cutterOf, type Sentence } from "./sentences.ts";
import { type Features, REACH, SENTENCE_WEIGHTS, type Signals, weigh } from "./weights.ts";

const REFERS_BACK =
  /\b(?:again|still|last time|earlier|before|yesterday|previous(?:ly)?|already|remember|recent(?:ly)?|same|continue|resume|we (?:had|did|\w+ed))\b|又|[還还]是|之前|上次|昨天|以前|最近|[繼继][續续]|一[樣样]|また|まだ|前回|続き|다시|아직|지난|이전/i;
const QUESTION = /[?？]|[嗎吗呢か까]$|[為为]什[麼么]|怎[麼么]/;

/** A sentence of earlier work, with what speaks for telling it. */
export interface Candidate {
  memory: MemoryHead;
  text: string;
  /** In its memory. */
  start: number;
  end: number;
  tokens: number;
  features: Features;
  /** The words of the prompt's subject that it holds, and that its passage holds. */
  shared: string[];
  sharedByPassage: number;
}

export interface Evidence {
  candidates: Candidate[];
  /** All but those that depend on the order of the candidates. */
  signals: Signals;
}

/** The conversation as far as it has come. */
export interface Situation extends Scope {
  prompt: Prompt;
  /** The last turns, and the names of the files and the branch in hand. */
  earlier: string[];
  /** How many prompts came before. */
  turn: number;
}

interface Reading {
  sentence: Sentence;
  words: number;
  earlierWords: number;
  echo: number;
  shared: string[];
}

/** Measures a passage's sentences against the prompt, in one pass over each. */
function readerOf({ terms, places, units, concepts }: Vocabulary, { subject }: Prompt) {
  const sieve = sieveFor(terms);
  const untranslated = concepts.map(() => 0);
  return (sentences: Sentence[]): { readings: Reading[]; own: number; coverage: number; shared: number } => {
    const lastIn = new Int32Array(terms.length);
    const whole = { own: 0, shared: 0 };
    const readings = sentences.map((sentence, at) => {
      const reading: Reading = { sentence, words: 0, earlierWords: 0, echo: 0, shared: [] };
      scanTerms(
        sentence.normalised,
        (term, kind, start, end) => {
          const place = places.get(term);
          if (place === undefined) return;
          const { weight, also, overall, rarity } = terms[place]!;
          if (weight > 0 && (kind === "word" || kind === "character"))
            reading.echo += end - start + Number(kind === "word");
          if (lastIn[place] === at + 1) return;
          reading.words += (overall - also) * rarity;
          reading.earlierWords += also * rarity;
          if (subject.has(term)) reading.shared.push(subject.get(term)!);
          if (lastIn[place] === 0) whole.own += (overall - also) * rarity;
          if (lastIn[place] === 0 && subject.has(term)) whole.shared += 1;
          lastIn[place] = at + 1;
        },
        sieve,
      );
      reading.echo = Math.min(1, reading.echo / sentence.normalised.length);
      return reading;
    });
    return { ...whole, readings, coverage: coverage(units[0]!, { counts: lastIn, concepts: untranslated }) };
  };
}

/** For a passage: how many other conversations of its project began after its own. */
function ageCounter(table: PassageTable, { own }: Scope): (num: number) => number {
  const { groupStart, project, minute, conversation } = table;
  const hashes = own.map(conversationHash);
  return (num) => {
    let later = 0;
    for (let group = groupStart.length - 1; group > 0 && later < 50; group--) {
      const first = groupStart[group]!;
      if (hashes.includes(conversation[first]!)) continue;
      if (minute[first]! > minute[num]! && project[first] === project[num]) later++;
    }
    return later;
  };
}

function traitsOf({ passage: { num, memory, start } }: Found, table: PassageTable) {
  const isUser = memory.speaker === "user";
  const exchanges = genreOf(table, num) === "session" ? exchangesOf(table) : undefined;
  return {
    user: Number(isUser),
    step: Number(memory.kind === "step"),
    closing: exchanges && !isUser ? exchanges.closing(num) : 0,
    turn: exchanges ? Math.log(exchanges.turnLength(num, isUser)) : 0,
    opens: start === 0,
  };
}

export function evidenceFor(context: Context, situation: Situation): Promise<Evidence> {
  const { prompt, earlier, turn } = situation;
  const background = earlier.length > 0 ? readPrompt(earlier.join("\n")).query : undefined;
  return indexReaderOf(context).read(async (searcher) => {
    const { table } = searcher;
    const { found, vocabulary } = await passagesFor(context, searcher, situation, prompt.query, background);
    const [read, cut, ageOf] = [readerOf(vocabulary, prompt), cutterOf(context), ageCounter(table, situation)];
    const passages = found.map((one) => ({ ...one, ...read(cut(one.passage)) }));
    const most = (measure: (one: (typeof passages)[number]) => number): number =>
      Math.max(1e-6, ...passages.map(measure));
    const best = {
      score: most(({ score }) => score),
      own: most(({ own }) => own),
      words: most(({ readings }) => Math.max(0, ...readings.map(({ words }) => words))),
      conversation: most(({ around }) => around.conversation),
      exchange: most(({ around }) => around.exchange),
    };
    const candidates = passages.flatMap((one) => {
      const { passage, around } = one;
      const { opens, ...traits } = traitsOf(one, table);
      const ofPassage = {
        ...traits,
        rank: Math.log(one.score / best.score),
        own: one.own / best.own,
        nearby: around.nearby / best.score,
        conversation: around.conversation / best.conversation,
        exchange: around.exchange / best.exchange,
        request: around.request / best.score,
        conclusion: around.conclusion / best.score,
        coverage: one.coverage,
        recent: 1 / (1 + ageOf(passage.num)),
      };
      return one.readings.map(({ sentence, words, earlierWords, echo, shared }, at): Candidate => {
        const { text, tokens, form } = sentence;
        const features = {
          ...ofPassage,
          ...form,
          words: words / best.words,
          earlierWords: earlierWords / best.score,
          echo,
          userWish: traits.user * form.wish,
          opening: Number(opens && at === 0),
        };
        const [start, end] = [passage.start + sentence.start, passage.start + sentence.end];
        return { memory: passage.memory, text, start, end, tokens, features, shared, sharedByPassage: one.shared };
      });
    });
    const rareWord = 1.5 * rarity(0, Math.max(table.passages, REACH.smallestStore));
    const { terms, units } = vocabulary;
    const { text, isLong } = prompt.query;
    const signals: Signals = {
      base: 1,
      first: Number(turn === 0),
      turn: Math.log(1 + turn),
      size: Math.log(1 + countTokens(text) / 20),
      strength: Math.log(1 + best.own / rareWord),
      coverage: most((one) => one.coverage),
      sentence: Math.log(1 + best.words / rareWord),
      conversation: Math.log(1 + best.conversation / rareWord),
      lead: 1 - (passages[9]?.score ?? 0) / best.score,
      best: 0,
      recent: 0,
      refersBack: Number(REFERS_BACK.test(text)),
      question: Number(QUESTION.test(text)),
      pasted: Number(isLong),
      unknown:
        1 -
        coverage(units[0]!, {
          counts: terms.map(({ list }) => list.frequency),
          concepts: vocabulary.concepts.map(() => 1),
        }),
    };
    return { candidates, signals };
  });
}

export type Ranked = Candidate & { score: number };

export function rank(candidates: Candidate[]): Ranked[] {
  const ranked = candidates.map((one) => Object.assign(one, { score: weigh(one.features, SENTENCE_WEIGHTS) }));
  return ranked.sort((a, b) => b.score - a.score);
}

/** Adds the signals that follow from the order of the candidates. */
export function withOrder(signals: Signals, [first]: Ranked[]): Signals {
  return { ...signals, best: first?.score ?? 0, recent: first?.features.recent ?? 0 };
}
