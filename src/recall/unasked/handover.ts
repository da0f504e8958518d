import { termsOf } from "../../base/text/analyser.ts";
import { countTokens } from "../../base/text/tokens.ts";
import type { ReasonAgainst } from "./dismissal.ts";
import type { Told } from "./sql.ts";
import { framed, quoted } from "./text.ts";
import type { Line } from "./told.ts";

/** A sentence says nothing new when its numbers and this share of its words stand in one that the agent has. */
const SAME = 0.8;
/** For the mark between two sentences of one memory. */
const JOINT_TOKENS = 2;

/** A line, or one sentence of it, from `start` to `end` of its memory. */
export type Offer = Line & { start?: number; end?: number; conversation?: string | null };

const QUESTION = /[?？]\s*$/;

type Known = { words: Set<number>; same: number; isQuestion?: boolean };

/** The lines of one recall. It takes each that is new to the conversation, was not dismissed, and fits the budget. */
export class Handover {
  readonly #timeZone: string;
  readonly #heard: Pick<Told, "target" | "kind" | "text">[];
  readonly #reasonAgainst: ReasonAgainst;
  readonly #taken = new Map<string | null, Offer[]>();
  /** The words of each line that the agent has. */
  #known: Known[] | undefined;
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

  /** Its memory was told before. Where the last conversation left off is told under an id that stands for more. */
  wasTold({ id }: Offer): boolean {
    return this.#heard.some(({ target, kind }) => id === target && kind !== "left_off");
  }

  isNew(offer: Offer): boolean {
    // A question lacks only its answer, so a turn of the conversation must hold every word.
    this.#known ??= this.#heard.map(({ text, kind }) => ({
      words: new Set(termsOf(text)),
      same: kind === "turn" ? 1 : SAME,
      isQuestion: kind === "turn" && QUESTION.test(text),
    }));
    const own = [...new Set(termsOf(offer.text))];
    const numbers = termsOf(offer.text.match(/\d+(?:\.\d+)*/g)?.join(" ") ?? "").filter((term) => own.includes(term));
    const repeats = ({ words, same, isQuestion }: Known): boolean =>
      // "Is the vendor Quokka?" holds every word of its answer.
      !(isQuestion && offer.kind === "note" && !QUESTION.test(offer.text)) &&
      own.filter((word) => words.has(word)).length >= same * own.length &&
      numbers.every((number) => words.has(number));
    return !this.wasTold(offer) && !this.#known.some(repeats);
  }

  /** What taking it would cost. A memory's id and date are paid for once. */
  costOf(offer: Offer): number {
    return this.#taken.has(offer.id)
      ? countTokens(offer.text) + JOINT_TOKENS
      : countTokens(quoted(offer, this.#timeZone)) + 1;
  }

  offer(offer: Offer): boolean {
    const cost = this.costOf(offer);
    if (cost > this.left || !this.isNew(offer) || this.#reasonAgainst(offer)) return false;
    this.left -= cost;
    this.#taken.set(offer.id, [...(this.#taken.get(offer.id) ?? []), offer]);
    this.#known!.push({ words: new Set(termsOf(offer.text)), same: SAME });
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
