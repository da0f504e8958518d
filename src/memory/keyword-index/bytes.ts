export class ByteWriter {
  #data = new Uint8Array(1024);
  length = 0;

  #reserve(extra: number): void {
    if (this.length + extra <= this.#data.length) return;
    const larger = new Uint8Array(Math.max(this.#data.length * 2, this.length + extra));
    larger.set(this.#data);
    this.#data = larger;
  }

  /** Seven bits a byte, lowest first; below 2^31. */
  varint(value: number): void {
    this.#reserve(5);
    let rest = value;
    for (; rest > 127; rest >>>= 7) this.#data[this.length++] = (rest & 127) | 128;
    this.#data[this.length++] = rest;
  }

  /** A loop, since most pieces are a few bytes, for which a view costs more. */
  copy(data: Uint8Array, from: number, to: number): void {
    this.#reserve(to - from);
    const [into, shift] = [this.#data, this.length - from];
    for (let at = from; at < to; at++) into[at + shift] = data[at]!;
    this.length = to + shift;
  }

  append(other: ByteWriter): void {
    this.copy(other.#data, 0, other.length);
  }

  /** Returns what was written, and starts again. */
  take(): Uint8Array {
    const written = this.#data.slice(0, this.length);
    this.length = 0;
    return written;
  }
}

export class ByteReader {
  readonly data: Uint8Array;
  at: number;

  constructor(data: Uint8Array, at = 0) {
    this.data = data;
    this.at = at;
  }

  varint(): number {
    const { data } = this;
    let { at } = this;
    let value = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) {
      byte = data[at++] ?? 0;
      value |= (byte & 127) << shift;
    }
    this.at = at;
    return value;
  }
}

/** The same blocks as views of one new buffer, which can change threads without being copied. */
export function packed(blocks: Uint8Array[]): Uint8Array[] {
  const whole = new Uint8Array(blocks.reduce((sum, block) => sum + block.length, 0));
  let at = 0;
  return blocks.map((block) => {
    whole.set(block, at);
    at += block.length;
    return whole.subarray(at - block.length, at);
  });
}

export function buffersOf(segments: { blocks: Uint8Array[] }[]): ArrayBuffer[] {
  return [...new Set(segments.flatMap(({ blocks }) => blocks.map(({ buffer }) => buffer as ArrayBuffer)))];
}
