import hongKongVariants from "opencc-js/dict/HKVariantsRev";
import traditionalCharacters from "opencc-js/dict/TSCharacters";
import taiwanVariants from "opencc-js/dict/TWVariantsRev";
import { entriesOf } from "../opencc-entries.ts";

// One character at a time, with no regard to its word: the same character must fold the same way in a one-word
// query and in a sentence, which phrase-aware conversion does not promise (著 in 看著 and in 著名).
function buildTable(): Map<number, number> {
  const codes = (table: string): [number, number][] =>
    entriesOf(table).map(([from, to]) => [from.codePointAt(0)!, to.codePointAt(0)!]);
  const table = new Map(codes(traditionalCharacters));
  const simplified = new Set(table.values());
  for (const [variant, standard] of [...codes(taiwanVariants), ...codes(hongKongVariants)]) {
    const target = table.get(standard) ?? standard;
    if (!table.has(variant) && !simplified.has(variant) && target !== variant) table.set(variant, target);
  }
  for (const [from, to] of table) table.set(from, table.get(to) ?? to);
  return table;
}

const pairs = [...buildTable()].sort(([a], [b]) => a - b);

/** Code points in ascending order, and at the same places their Simplified forms. */
export const TRADITIONAL: number[] = pairs.map(([from]) => from);
export const SIMPLIFIED: number[] = pairs.map(([, to]) => to);
