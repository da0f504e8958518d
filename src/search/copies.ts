import { normalise, scanTerms, termsOf } from "../text/analyser.ts";
import type { Hit } from "./hit.ts";
import { inOrder } from "./recency.ts";

/** Words that two tellings of one thing may differ in. Any other could be a number, a name or a negation. */
const IDLE = new Set(termsOf("the an please just really simply very so well okay ok 的 了 吧 啊 呢 呀"));
/** Signs that change a statement, unlike other punctuation and Markdown's marks. */
const SIGNS = /[<>=+%?$€£¥~✓✔✗✘]|[!-](?=[\w=])/g;
/** "Yes, do that" means something else in each conversation. */
const SHORTEST_SAID = 12;

const keys = new WeakMap<object, string>();

/** The same for two passages that say the same words in the same order, whatever their layout, case or script. */
function keyOf({ passage }: Hit): string {
  let key = keys.get(passage);
  if (key !== undefined) return key;
  const { speaker, project, state, conversation } = passage.memory;
  const text = normalise(passage.text);
  const words: number[] = [];
  scanTerms(text, (term, kind) => kind !== "pair" && !IDLE.has(term) && words.push(term));
  // A document's title and headings say what its text is about.
  const about = conversation ? words.length < SHORTEST_SAID && passage.num : passage.heading;
  key = [speaker, project, state, about, text.match(SIGNS), words].join("\n");
  keys.set(passage, key);
  return key;
}

/** Copies hold the query's terms equally often, which spares reading most texts again. */
function mayBeCopies(a: Hit, b: Hit): boolean {
  const [one, other] = [a.passage.text.length, b.passage.text.length];
  if (Math.abs(one - other) > 20 + one / 5) return false;
  if (!a.match || !b.match) return true;
  let differences = 0;
  const { counts } = a.match.held;
  for (let at = 0; at < counts.length && differences < 4; at++)
    if (counts[at] !== b.match.held.counts[at]) differences += 1;
  return (
    differences < 4 && Math.abs(a.match.features.sentence - b.match.features.sentence) <= a.match.features.sentence / 2
  );
}

export function isCopy(a: Hit, b: Hit): boolean {
  return mayBeCopies(a, b) && keyOf(a) === keyOf(b);
}

/** The first of each set of near-copies stands for the rest. */
export function foldCopies(hits: Hit[], limit: number): Hit[] {
  const kept: Hit[] = [];
  for (const hit of hits) {
    const first = kept.find((other) => isCopy(other, hit));
    if (first) first.copies = (first.copies ?? 0) + 1;
    else if (kept.length < limit) kept.push(hit);
  }
  return kept;
}

/** Two statements are versions of one when this share of their words is the same. */
const SAME_STATEMENT = 0.7;
const VERSIONS_AMONG = 12;

/** Of statements that differ only in a detail that the question does not name, the later comes first. */
export function laterVersionsFirst(hits: Hit[]): Hit[] {
  const head = hits.slice(0, VERSIONS_AMONG);
  const words = new Map<Hit, Set<number>>();
  const wordsOf = (hit: Hit): Set<number> =>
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
    const shared = [...wordsOf(hit)].filter((term) => wordsOf(later).has(term)).length;
    return shared >= SAME_STATEMENT * Math.max(wordsOf(hit).size, wordsOf(later).size);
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
