import { normalise, scanTerms, sieveFor, type TermVisitor } from "./analyser.ts";
import type { Query } from "./query.ts";

export type Range = [start: number, end: number];

/** Without one of these no character shrinks, so a text that keeps its length keeps its offsets. */
const MAY_COMBINE =
  /[^\0-\u02ff\u2000-\u206f\u3000-\u3029\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff5e]/;

/** For each unit of the normalised text, the range of the original that it came from. */
function align(text: string): { normalised: string; origins: Range[] } {
  let normalised = "";
  const origins: Range[] = [];
  for (const { 0: cluster, index } of text.matchAll(/[\s\S][\p{M}\u1160-\u11ff\uff9e\uff9f]*/gu)) {
    normalised += normalise(cluster);
    while (origins.length < normalised.length) origins.push([index, index + cluster.length]);
  }
  return { normalised, origins };
}

/** Where the query's words stand in `text`, in its own script. Single characters count only when no word matches. */
export function highlights(text: string, query: Query): Range[] {
  const wanted = new Set(query.terms.filter((term) => term.isContent).map((term) => term.term));
  const whole = normalise(text);
  const isInStep = whole.length === text.length && !MAY_COMBINE.test(text);
  const { normalised, origins } = isInStep ? { normalised: whole, origins: undefined } : align(text);
  const words: Range[] = [];
  const characters: Range[] = [];
  const visit: TermVisitor = (term, kind, start, end) => {
    if (!wanted.has(term)) return;
    (kind === "character" ? characters : words).push(
      origins ? [origins[start]![0], origins[end - 1]![1]] : [start, end],
    );
  };
  scanTerms(normalised, visit, sieveFor(query.terms));
  const merged: Range[] = [];
  for (const range of (words.length > 0 ? words : characters).sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && range[0] <= last[1]) last[1] = Math.max(last[1], range[1]);
    else merged.push(range);
  }
  return merged;
}
