import type { Query } from "../../base/text/query.ts";
import type { Searcher } from "../../memory/keyword-index/reader.ts";
import { exchangesOf, USER } from "../search/sessions.ts";
import { affordable, rarity, type ScoredTerm, type Vocabulary, vocabularyOf } from "../search/vocabulary.ts";
import type { Admits } from "./passages.ts";
import { REACH } from "./weights.ts";

/** Fewer prompts or conversations than this say little of how common a word is among them. */
const FEW_PROMPTS = 100;
const FEW_CONVERSATIONS = 20;
const USUAL_EXCHANGES = 6;

export interface Words extends Vocabulary {
  /** Those whose postings were read, rarest first. */
  read: ScoredTerm[];
  /** By term, from 0 for one that every conversation holds to 1 for one that a single one does. */
  focus: Map<number, number>;
  /** The rarity of a word that the store lacks. */
  rarest: number;
  /** How long conversations tend to be here. */
  exchangesAConversation: number;
}

/** The turns before a prompt count for less the more it says itself. */
function asBackground(earlier: Query, prompt: Query): Query {
  const massOf = ({ terms }: Query): number => terms.reduce((sum, term) => sum + (term.isContent ? term.weight : 0), 0);
  const scale = REACH.earlier * Math.sqrt(Math.min(1, 6 / massOf(prompt), 20 / massOf(earlier)));
  const terms = earlier.terms.flatMap((term) => (term.isContent ? { ...term, weight: term.weight * scale } : []));
  return { ...earlier, terms, isLong: true };
}

/**
 * The terms of a prompt and of the turns before it. Agents write most of a store, so a user's habitual "could you
 * please" is rare in it. A word is therefore taken to be as common as it is among prompts, if that is more.
 */
export async function wordsOf(
  searcher: Searcher,
  prompt: Query,
  earlier: Query | undefined,
  admits: Admits,
): Promise<Words> {
  const { table } = searcher;
  const wordings = earlier ? [prompt, asBackground(earlier, prompt)] : [prompt];
  const vocabulary = await vocabularyOf(searcher, wordings, false, REACH.smallestStore);
  const present = vocabulary.terms
    .filter(({ list, overall }) => list.frequency > 0 && overall > 0)
    .sort((a, b) => b.overall * b.rarity - a.overall * a.rarity || a.term - b.term);
  const read = affordable(present, REACH.postings);
  await searcher.load(read.map(({ list }) => list));
  const { speaker, group, groupEnd } = table;
  const passages = Math.max(table.passages, REACH.smallestStore);
  const exchanges = exchangesOf(table);
  const prompts = Math.max(exchanges.all.length, FEW_PROMPTS);
  const conversations = groupEnd.length + FEW_CONVERSATIONS;
  const lastHeld = new Int32Array(groupEnd.length);
  const focus = new Map<number, number>();
  for (const [at, term] of read.entries()) {
    const postings = term.list.decode();
    let [asked, holders, lastAsked] = [0, 0, 0];
    for (let i = 0; i < postings.length; i += 2) {
      const num = postings[i]!;
      if (speaker[num] === USER && exchanges.of[num] !== lastAsked)
        [asked, lastAsked] = [asked + 1, exchanges.of[num]!];
      if (lastHeld[group[num]!] === at + 1) continue;
      lastHeld[group[num]!] = at + 1;
      holders += Number(admits(num));
    }
    term.rarity = Math.min(term.rarity, rarity((REACH.habit * Math.max(0, asked - 1) * passages) / prompts, passages));
    focus.set(term.term, 1 - Math.log(Math.max(1, holders)) / Math.log(conversations));
  }
  const exchangesAConversation = (exchanges.all.length + USUAL_EXCHANGES) / (groupEnd.length + 1);
  return { ...vocabulary, read, focus, rarest: rarity(0, passages), exchangesAConversation };
}
