import { foldInPlace } from "./fold.ts";
import { COUNTERPARTS } from "./tables/regional.ts";

let byOpening: Map<string, string[][]> | undefined;

export interface RegionalTerm {
  start: number;
  end: number;
  others: string[];
}

/** What the other side of the strait calls the terms in normalised text: 内存 for 記憶體. Folding cannot tell. */
export function regionalTerms(normalised: string): RegionalTerm[] {
  if (!/[\u3400-\u9fff]/.test(normalised)) return [];
  byOpening ??= new Map(JSON.parse(COUNTERPARTS));
  const folded = foldInPlace(normalised);
  const found: RegionalTerm[] = [];
  for (let at = 0; at < folded.length; at++) {
    const entry = byOpening.get(folded.slice(at, at + 2))?.find(([term]) => folded.startsWith(term!, at));
    if (!entry) continue;
    found.push({ start: at, end: at + entry[0]!.length, others: entry.slice(1) });
    at += entry[0]!.length - 1;
  }
  return found;
}
