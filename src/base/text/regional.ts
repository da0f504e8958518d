import { fold } from "./fold.ts";
import { COUNTERPARTS } from "./tables/regional.ts";

let byOpening: Map<string, string[][]> | undefined;

/** What the other side of the strait calls the terms in `text`: 内存 for 記憶體. Folding characters cannot tell. */
export function regionalTerms(text: string): string[] {
  if (!/[\u3400-\u9fff]/.test(text)) return [];
  byOpening ??= new Map(JSON.parse(COUNTERPARTS));
  const folded = fold(text);
  const found = new Set<string>();
  for (let at = 0; at < folded.length; at++) {
    const entry = byOpening.get(folded.slice(at, at + 2))?.find(([term]) => folded.startsWith(term!, at));
    if (!entry) continue;
    for (const other of entry.slice(1)) found.add(other);
    at += entry[0]!.length - 1;
  }
  return [...found];
}
