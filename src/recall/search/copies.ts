import { normalise, scanTerms, termsOf } from "../../base/text/analyser.ts";
import type { StoredPassage } from "../../memory/memories/passages.ts";
import type { Hit } from "./hit.ts";
import { inOrder } from "./recency.ts";
import { runOf } from "./steps.ts";

/** Words that two tellings of one thing may differ in. Any other could be a number, a name or a negation. */
const IDLE = new Set(termsOf("the an please just really simply very so well okay ok 的 了 吧 啊 呢 呀"));
/** Signs that change a statement, unlike other punctuation and Markdown's marks. */
const SIGNS = /[<>=+%?$€£¥~✓✔✗✘]|[!-](?=[\w=])/g;
/** "Yes, do that" means something else in each conversation. */
const SHORTEST_SAID = 12;

function wordsOf(normalised: string): number[] {
  const words: number[] = [];
  scanTerms(normalised, (term, kind) => kind !== "pair" && !IDLE.has(term) && words.push(term));
  return words;
}

function onceEach(read: (passage: StoredPassage) => string): typeof read {
  const known = new WeakMap<StoredPassage, string>();
  return (passage) => known.get(passage) ?? known.set(passage, read(passage)).get(passage)!;
}

/** The same for two passages that say the same words in the same order, whatever their layout, case or script. */
const wordingOf = onceEach(({ text }) => {
  const normalised = normalise(text);
  return `${normalised.match(SIGNS)}\n${wordsOf(normalised)}`;
});

const WORD_BREAK = /[\s\u2e80-\ud7af]/;

/** The first words of a text, or all if it has fewer. One more is read, as a mark after the cut may belong to the last. */
function firstWords(text: string, count: number): number[] {
  for (let reach = (count + 1) * 4; ; reach *= 4) {
    let end = Math.min(reach, text.length);
    // Part of an identifier gives other words than the whole.
    while (end > 0 && end < text.length && !WORD_BREAK.test(text[end - 1]!)) end -= 1;
    const words = wordsOf(normalise(text.slice(0, end)));
    if (words.length > count || end === text.length) return words.slice(0, count);
  }
}

/** What copies share, as far as that is quick to tell. A document's title and headings say what its text is about. */
const outlineOf = onceEach(
  ({ text, heading, memory: { speaker, project, state, conversation } }) =>
    `${speaker}\n${project}\n${state}\n${conversation ? "\n" : heading}\n${firstWords(text, 1)[0]}`,
);

/** It spares reading most texts to their end. */
const openingOf = onceEach(({ num, text, memory }) => {
  const words = firstWords(text, SHORTEST_SAID);
  return memory.conversation && words.length < SHORTEST_SAID ? `#${num}` : words.join();
});

export function areAlikeInLength(one: number, other: number): boolean {
  return Math.abs(one - other) <= 20 + one / 5;
}

function readAlike(one: StoredPassage, other: StoredPassage): boolean {
  if (!areAlikeInLength(one.text.length, other.text.length)) return false;
  return openingOf(one) === openingOf(other) && (one.text === other.text || wordingOf(one) === wordingOf(other));
}

/** The hits seen so far, without their near-copies. */
export class Originals {
  readonly hits: Hit[] = [];
  readonly #byOutline = new Map<string, Hit[]>();

  /** The earlier hit of which this one is a copy. With none, it is kept as an original. */
  add(hit: Hit): Hit | undefined {
    const run = runOf(hit.passage);
    const outline = run ?? outlineOf(hit.passage);
    const alike = this.#byOutline.get(outline) ?? [];
    const original = alike.find(({ passage }) => run || readAlike(passage, hit.passage));
    if (original) return original;
    this.#byOutline.set(outline, [...alike, hit]);
    this.hits.push(hit);
    return undefined;
  }
}

/** The first of each set of near-copies stands for the rest. */
export function foldCopies(hits: Hit[]): Hit[] {
  const originals = new Originals();
  for (const hit of hits) {
    const first = originals.add(hit);
    if (!first) continue;
    first.copies = (first.copies ?? 0) + 1;
    first.latest = Math.max(first.latest ?? first.passage.memory.time, hit.passage.memory.time);
  }
  return originals.hits;
}

/** Two statements are versions of one when this share of their words is the same. */
const SAME_STATEMENT = 0.7;
export const VERSIONS_AMONG = 12;

/** Of statements that differ only in a detail that the question does not name, the later comes first. */
export function laterVersionsFirst(hits: Hit[]): Hit[] {
  const head = hits.slice(0, VERSIONS_AMONG);
  const words = new Map<Hit, Set<number>>();
  const termsIn = (hit: Hit): Set<number> =>
    words.get(hit) ?? words.set(hit, new Set(termsOf(hit.passage.text))).get(hit)!;
  const isLaterVersion = (later: Hit, hit: Hit): boolean => {
    const [one, other] = [hit.passage.memory, later.passage.memory];
    // A file's date is when it was last saved, which says nothing of what is in it.
    if (one.kind === "document" || other.time <= one.time || other.kind !== one.kind) return false;
    if (other.project !== one.project || other.speaker !== one.speaker || other.importance < one.importance)
      return false;
    if (!hit.match || !later.match) return false;
    const [its, theirs] = [hit.match.features, later.match.features];
    if (theirs.sentence < its.sentence * 0.99 || theirs.adjacency < its.adjacency) return false;
    const { counts } = later.match.held;
    if (Array.from(hit.match.held.counts).some((count, at) => count > 0 && counts[at] === 0)) return false;
    const shared = [...termsIn(hit)].filter((term) => termsIn(later).has(term)).length;
    return shared >= SAME_STATEMENT * Math.max(termsIn(hit).size, termsIn(later).size);
  };
  const order = [...head];
  for (let at = 0; at < order.length; at++) {
    for (let below = at + 1; below < order.length; below++) {
      if (isLaterVersion(order[below]!, order[at]!)) [order[at], order[below]] = [order[below]!, order[at]!];
    }
  }
  return order.every((hit, at) => hit === head[at])
    ? hits
    : [...inOrder(head, order, "version_boost"), ...hits.slice(head.length)];
}
