// V8 keeps strings in a dozen forms. A loop that has met more than four looks up `length` and `charCodeAt` anew for
// every character, which is most of its time. An array has one form.

const ROOM = 16_384;
/** Past the text's end lie this many zeros, so that a loop may look ahead unchecked. */
const MARGIN = 2;

/** Room for one text's UTF-16 units at a time. */
export class Units {
  readonly #shared = new Uint16Array(ROOM + MARGIN);
  readonly #bytes = Buffer.from(this.#shared.buffer);

  /** Good until the next call. */
  of(text: string): Uint16Array {
    const { length } = text;
    const units = length <= ROOM ? this.#shared : new Uint16Array(length + MARGIN);
    (length <= ROOM ? this.#bytes : Buffer.from(units.buffer)).write(text, "utf16le");
    units[length] = units[length + 1] = 0;
    return units;
  }
}

export function codePointAt(units: Uint16Array, at: number): number {
  const unit = units[at]!;
  if ((unit & 0xfc00) !== 0xd800 || (units[at + 1]! & 0xfc00) !== 0xdc00) return unit;
  return 0x10000 + ((unit & 0x3ff) << 10) + (units[at + 1]! & 0x3ff);
}
