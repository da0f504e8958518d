import { SIMPLIFIED, TRADITIONAL } from "./tables/simplified.ts";
import { codePointAt, Units } from "./units.ts";

const BASIC_PLANE = new Uint32Array(0x10000);
let firstAstral = 0;
for (; TRADITIONAL[firstAstral]! < 0x10000; firstAstral++)
  BASIC_PLANE[TRADITIONAL[firstAstral]!] = SIMPLIFIED[firstAstral]!;

/** The Simplified form of a code point, or the code point itself. */
export function simplify(code: number): number {
  if (code < 0x10000) return BASIC_PLANE[code] || code;
  return code < TRADITIONAL[firstAstral]! ? code : (SIMPLIFIED[TRADITIONAL.indexOf(code, firstAstral)] ?? code);
}

const room = new Units();

/** Width, case and Chinese script removed, for comparing. Offsets do not carry over. */
export function fold(text: string): string {
  const lower = text.normalize("NFKC").toLowerCase();
  let folded = "";
  let copied = 0;
  const units = room.of(lower);
  for (let at = 0, { length } = lower; at < length; ) {
    const code = codePointAt(units, at);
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

/** Normalised text with its Han characters folded, and the same offsets. */
export function foldInPlace(normalised: string): string {
  const whole = fold(normalised);
  const keepingLength = (char: string): string => (fold(char).length === char.length ? fold(char) : char);
  return whole.length === normalised.length ? whole : normalised.replace(/\p{sc=Han}/gu, keepingLength);
}
