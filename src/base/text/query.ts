import { normalise, scanTerms, type TermKind } from "./analyser.ts";
import { type Condition, parseCondition, sequenceOf, wantedBy } from "./condition.ts";
import { fillerMask, isFillerWord } from "./fillers.ts";
import { regionalTerms } from "./regional.ts";
import { type Talk, talkIn } from "./talk.ts";

export const TERM_WEIGHTS = {
  character: 1,
  pair: 1,
  word: 1.5,
  whole: 1.5,
  filler: 0.25,
  /** A pair with one character in a filler. */
  halfFiller: 0.5,
  regional: 0.6,
  repeated: 0.3,
};

export interface QueryTerm {
  term: number;
  kind: TermKind;
  weight: number;
  /** False for fillers, and for the characters of a term that was only added as another region's name. */
  isContent: boolean;
}

export interface Query {
  text: string;
  terms: QueryTerm[];
  /** From quotes and operators in a short query. */
  condition: Condition | undefined;
  /** Quoted phrases, as sequences. Holding one raises a passage's score. */
  phrases: string[];
  /** A question or a sentence, as against a few keywords. */
  isProse: boolean;
  /** Several sentences, such as a pasted log or the talk so far. */
  isLong: boolean;
  /** The query is a conversation. */
  talk: Talk | undefined;
  /** The asker speaks of themself, so their own messages matter most. */
  isFirstPerson: boolean;
}

const QUOTED = /["“「『《]([^"“”「」『』《》\n]{2,120})["”」』》]/g;
const FIRST_PERSON = /\b(?:[Ii]|[Mm]y|me|mine)\b|我(?![們们国國])|私[はがのに]|僕|(?:^|\s)(?:내가?|나는|제가|저는)\s/;
const SECOND_PERSON = /\byou (?:\w+ed|said|told|gave|wrote)\b|\bdid you\b|你(?:之前|上次|說|说|建議|建议|推薦|推荐)/i;

function weighTerms(text: string, scale: number, terms: Map<number, QueryTerm>): void {
  const normalised = normalise(text);
  const mask = fillerMask(normalised);
  const { halfFiller, filler, repeated } = TERM_WEIGHTS;
  scanTerms(normalised, (term, kind, start, end) => {
    const fillerEnds = kind === "word" && isFillerWord(term) ? 2 : mask[start]! + mask[end - 1]!;
    const weight = scale * TERM_WEIGHTS[kind] * [1, halfFiller, filler][fillerEnds]!;
    const isContent = fillerEnds === 0 && (scale === 1 || kind !== "character");
    const known = terms.get(term);
    if (!known) terms.set(term, { term, kind, weight, isContent });
    else if (scale === 1) {
      const higher = Math.max(known.weight, weight);
      known.weight = higher + (repeated * weight * weight) / higher;
      known.isContent ||= isContent;
    }
  });
}

function countAgain(part: string, terms: Map<number, QueryTerm>): void {
  const again = new Map<number, QueryTerm>();
  weighTerms(part, 1, again);
  for (const term of terms.values()) term.weight += again.get(term.term)?.weight ?? 0;
}

/** Accepts any string: there is no syntax error. */
export function parseQuery(text: string): Query {
  const condition = parseCondition(text);
  const wanted = condition ? wantedBy(condition).join(" ") : text;
  const found = new Map<number, QueryTerm>();
  weighTerms(wanted, 1, found);
  const isProse = !condition && [...found.values()].some((term) => !term.isContent);
  // 目的 or "to be": when nothing else is asked for, the fillers are the subject.
  if ([...found.values()].every((term) => !term.isContent) || [...wanted.trim()].length <= 2) {
    for (const term of found.values()) Object.assign(term, { weight: 1, isContent: true });
  }
  const talk = talkIn(text);
  if (talk) countAgain(talk.latest, found);
  for (const other of new Set(regionalTerms(normalise(wanted)).flatMap(({ others }) => others)))
    weighTerms(other, TERM_WEIGHTS.regional, found);
  return {
    text,
    terms: [...found.values()],
    condition,
    phrases: [...wanted.matchAll(QUOTED)].map((match) => sequenceOf(match[1]!)).filter((phrase) => phrase !== " "),
    isProse,
    isLong: text.split(/[。！？!?\n]+|\. /).filter((sentence) => sentence.trim().length > 3).length > 3,
    talk,
    isFirstPerson: FIRST_PERSON.test(text) && !SECOND_PERSON.test(text),
  };
}
