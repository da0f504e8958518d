import { normalise, scanTerms } from "./analyser.ts";
import type { Query } from "./query.ts";

export type Range = [start: number, end: number];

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
  const { normalised, origins } = align(text);
  const words: Range[] = [];
  const characters: Range[] = [];
  scanTerms(normalised, (term, kind, start, end) => {
    if (wanted.has(term)) (kind === "character" ? characters : words).push([origins[start]![0], origins[end - 1]![1]]);
  });
  const merged: Range[] = [];
  for (const range of (words.length > 0 ? words : characters).sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && range[0] <= last[1]) last[1] = Math.max(last[1], range[1]);
    else merged.push(range);
  }
  return merged;
}
