import { termsOf } from "../../base/text/analyser.ts";
import { relationOf } from "../../knowledge/library/reversals.ts";
import { takenBack } from "../../knowledge/library/taken-back.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Offer } from "./handover.ts";

const bare = (text: string): string => ` ${termsOf(text).join(" ")} `;

/**
 * Tells whether one of these still holds. Sleep knows what was taken back, but may not have read the latest word yet, so
 * each is also held against what a person said or noted later among the others.
 */
export async function stillHolding(context: Context, offers: Offer[]): Promise<(offer: Offer) => boolean> {
  const taken = await takenBack(context.db, [...new Set(offers.flatMap(({ id }) => id ?? []))]);
  const decisive = offers.filter(({ speaker, kind }) => speaker !== "assistant" && kind !== "step");
  return (offer) => {
    const words = bare(offer.text);
    const dropped = offer.kind === "entry" ? [] : (taken.get(offer.id ?? "") ?? []).map(bare);
    const others = offers.filter(({ id }) => id === offer.id).map(({ text }) => bare(text));
    const overlaps = (one: string, other: string): boolean => one.includes(other) || other.includes(one);
    // Where the dropped words are not the memory's own, as a model's are not, none of it is safe.
    if (dropped.some((one) => overlaps(one, words) || !others.some((other) => overlaps(one, other)))) return false;
    return !decisive.some(({ time, text }) => time! > offer.time! && relationOf(text, offer.text) === "reverses");
  };
}
