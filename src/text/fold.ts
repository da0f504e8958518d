import hongKongVariants from "opencc-js/dict/HKVariantsRev";
import traditionalCharacters from "opencc-js/dict/TSCharacters";
import taiwanVariants from "opencc-js/dict/TWVariantsRev";

export function entriesOf(table: string): [string, string][] {
  return table.split("|").map((entry) => entry.split(" ", 2) as [string, string]);
}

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

const TABLE = buildTable();
const BASIC_PLANE = new Uint32Array(0x10000);
for (const [from, to] of TABLE) if (from < 0x10000) BASIC_PLANE[from] = to;

/** The Simplified form of a code point, or the code point itself. */
export function simplify(code: number): number {
  return (code < 0x10000 ? BASIC_PLANE[code] : TABLE.get(code)) || code;
}

/** Width, case and Chinese script removed, for comparing. Offsets do not carry over. */
export function fold(text: string): string {
  const lower = text.normalize("NFKC").toLowerCase();
  let folded = "";
  let copied = 0;
  for (let at = 0; at < lower.length; ) {
    const code = lower.codePointAt(at)!;
    const next = at + (code > 0xffff ? 2 : 1);
    const simple = simplify(code);
    if (simple !== code) {
      folded += lower.slice(copied, at) + String.fromCodePoint(simple);
      copied = next;
    }
    at = next;
  }
  return folded + lower.slice(copied);
}
