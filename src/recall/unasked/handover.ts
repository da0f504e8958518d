import { termsOf } from "../../base/text/analyser.ts";
import { countTokens } from "../../base/text/tokens.ts";
import type { ReasonAgainst } from "./dismissal.ts";
import type { Told } from "./sql.ts";
import { framed, quoted } from "./text.ts";
import type { Line } from "./told.ts";

/** A sentence says nothing new when this share of its words stands in one that the agent has. */
const SAME = 0.8;
/** For the mark between two sentences of one memory. */
const JOINT_TOKENS = 2;

/** A line, or one sentence of it, from `start` to `end` of its memory. */
export type Offer = Line & { start?: number; end?: number };

/** The lines of one recall. It takes each that is new to the conversation, was not dismissed, and fits the budget. */
export class Handover {
  readonly #timeZone: string;
  readonly #heard: Pick<Told, "target" | "kind" | "text">[];
  readonly #reasonAgainst: ReasonAgainst;
  readonly #taken = new Map<string | null, Offer[]>();
  #heardWords: Set<number>[] | undefined;
  readonly #takenWords: Set<number>[] = [];
  left: number;

  constructor(
    budget: number,
    timeZone: string,
    heard: Pick<Told, "target" | "kind" | "text">[],
    reasonAgainst: ReasonAgainst,
  ) {
    this.left = budget - countTokens(framed([], timeZone));
    this.#timeZone = timeZone;
    this.#heard = heard;
    this.#reasonAgainst = reasonAgainst;
  }

  /** The agent was told this before, or the user does not want it told. */
  isSpent(offer: Offer): boolean {
    // Where the last conversation left off is told under the id of its request alone.
    if (this.#heard.some(({ target, kind }) => offer.id === target && kind !== "left_off")) return true;
    this.#heardWords ??= this.#heard.map(({ text }) => new Set(termsOf(text)));
    return repeats(offer.text, this.#heardWords) || this.#reasonAgainst(offer) !== undefined;
  }

  /** What taking it would cost. A memory's id and date are paid for once. */
  costOf(offer: Offer): number {
    return this.#taken.has(offer.id)
      ? countTokens(offer.text) + JOINT_TOKENS
      : countTokens(quoted(offer, this.#timeZone)) + 1;
  }

  offer(offer: Offer): boolean {
    const cost = this.costOf(offer);
    if (cost > this.left || repeats(offer.text, this.#takenWords) || this.isSpent(offer)) return false;
    this.left -= cost;
    this.#taken.set(offer.id, [...(this.#taken.get(offer.id) ?? []), offer]);
    this.#takenWords.push(new Set(termsOf(offer.text)));
    return true;
  }

  /** One for each memory, with its sentences in their own order and a mark where some were left out. */
  lines(): Line[] {
    return [...this.#taken.values()].map((offers) => {
      const inOrder = offers.toSorted((a, b) => a.start! - b.start!);
      const text = inOrder
        .map(({ text, start }, at) => (at === 0 ? text : `${start! - inOrder[at - 1]!.end! > 4 ? " …" : ""} ${text}`))
        .join("");
      return { ...offers[0]!, text };
    });
  }
}

function repeats(text: string, known: Set<number>[]): boolean {
  const words = [...new Set(termsOf(text))];
  return known.some((other) => words.filter((word) => other.has(word)).length >= SAME * words.length);
}
