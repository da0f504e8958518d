import { normalise, scanTerms, sieveFor } from "../../base/text/analyser.ts";
import { coverage } from "../search/vocabulary.ts";
import type { Found } from "./passages.ts";
import type { Prompt } from "./prompt.ts";
import type { Words } from "./words.ts";

/** A word in a script without spaces has about one pair for each two characters, and other pairs that span two words. */
export const PAIR = 0.5;

/** What a text holds of the prompt. */
export class Overlap {
  /** In rare words: of the prompt, and of the turns before it. */
  words = 0;
  earlierWords = 0;
  /** The words of its subject, each counting as far as few conversations hold it. */
  focus = 0;
  sharpest = 0;
  readonly shared: string[] = [];
}

export interface Reading extends Found {
  whole: Overlap;
  /** The share of the prompt that it holds. */
  coverage: number;
}

/** Measures passages and sentences against a prompt. */
export class Reader {
  readonly #words: Words;
  readonly #subject: Prompt["subject"];
  readonly #sieve: Uint8Array;

  constructor(words: Words, { subject }: Prompt) {
    this.#words = words;
    this.#subject = subject;
    this.#sieve = sieveFor(words.terms);
  }

  /** Each of `held` stands once. */
  overlapOf(held: Iterable<number>): Overlap {
    const { terms, places, focus, rarest } = this.#words;
    const overlap = new Overlap();
    for (const term of held) {
      const place = places.get(term);
      if (place === undefined) continue;
      const { kind, also, overall, rarity } = terms[place]!;
      const value = (rarity / rarest) * (kind === "pair" || kind === "character" ? PAIR : 1 / 1.5);
      overlap.words += (overall - also) * value;
      overlap.earlierWords += also * value;
      if (!this.#subject.has(term)) continue;
      const sharpness = (focus.get(term) ?? 0) ** 2 * (kind === "pair" ? PAIR : 1);
      overlap.focus += sharpness;
      overlap.sharpest = Math.max(overlap.sharpest, sharpness);
      overlap.shared.push(this.#subject.get(term)!);
    }
    return overlap;
  }

  read(found: Found): Reading {
    const { terms, units, concepts } = this.#words;
    const held = new Set<number>();
    scanTerms(normalise(found.passage.text), (term) => held.add(term), this.#sieve);
    const counts = terms.map(({ term }) => Number(held.has(term)));
    const share = coverage(units[0]!, { counts, concepts: concepts.map(() => 0) });
    return { ...found, whole: this.overlapOf(held), coverage: share };
  }
}
