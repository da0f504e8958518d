import type { StoredVector } from "./sql.ts";

export interface Neighbour {
  passage: number;
  similarity: number;
}

/** The cosine of two vectors of length 1; `b` may hold several, end to end. Four sums let the processor overlap them. */
export function dot(a: Float32Array, b: Float32Array, offset = 0): number {
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  let i = 0;
  for (; i + 3 < a.length; i += 4) {
    first += a[i]! * b[offset + i]!;
    second += a[i + 1]! * b[offset + i + 1]!;
    third += a[i + 2]! * b[offset + i + 2]!;
    fourth += a[i + 3]! * b[offset + i + 3]!;
  }
  for (; i < a.length; i++) first += a[i]! * b[offset + i]!;
  return first + second + third + fourth;
}

/** Keeps the most similar of all that it is offered, without sorting them all. */
export class Nearest {
  readonly #count: number;
  #kept: Neighbour[] = [];
  #floor = Number.NEGATIVE_INFINITY;

  constructor(count: number) {
    this.#count = count;
  }

  offer(passage: number, similarity: number): void {
    if (similarity < this.#floor || this.#kept.push({ passage, similarity }) < this.#count * 2) return;
    this.#floor = this.best().at(-1)!.similarity;
  }

  offerAll(query: Float32Array, vectors: StoredVector[]): void {
    for (const { passage, vector } of vectors) this.offer(passage, dot(query, vector));
  }

  best(): Neighbour[] {
    this.#kept = this.#kept.sort((a, b) => b.similarity - a.similarity || b.passage - a.passage).slice(0, this.#count);
    return this.#kept;
  }
}
