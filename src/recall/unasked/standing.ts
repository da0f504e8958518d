import { termsOf } from "../../base/text/analyser.ts";
import { relationOf } from "../../knowledge/library/reversals.ts";
import { takenBack } from "../../knowledge/library/taken-back.ts";
import type { Context } from "../../store/runtime/context.ts";
import { revertsAfter } from "../search/reverted.ts";
import type { Offer } from "./handover.ts";

/** Two sentences are versions of one when this share of their words is the same, and the rest are numbers. */
const SAME_STATEMENT = 0.75;

const overlap = (one: string, other: string): boolean => one.includes(other) || other.includes(one);
const bare = (text: string): string => ` ${termsOf(text).join(" ")} `;

/**
 * Tells whether one of the chosen still holds. Sleep knows what was taken back, but may not have read the latest word
 * yet, so each is also held against what was said later among all that was found.
 */
export async function stillHolding(
  context: Context,
  chosen: Offer[],
  found = chosen,
): Promise<(offer: Offer) => boolean> {
  const said = chosen.map(({ id, conversation, time }) => ({ id: id!, conversation, time: time! }));
  const taken = await takenBack(context.db, [...new Set(said.map(({ id }) => id))]);
  const reverted = await revertsAfter(context, said);
  const known = new Map<string, Set<number>>();
  const wordsOf = ({ text }: Offer): Set<number> =>
    known.get(text) ?? known.set(text, new Set(termsOf(text))).get(text)!;

  const wasDropped = ({ id, kind, text }: Offer): boolean =>
    kind !== "entry" &&
    (taken.get(id!) ?? []).map(bare).some(
      // Where the dropped words are not the memory's own, as a model's are not, none of it is safe.
      (dropped) =>
        overlap(dropped, bare(text)) || !found.some((one) => one.id === id && overlap(dropped, bare(one.text))),
    );
  const overrules = (later: Offer, offer: Offer): boolean => {
    if (later.time! <= offer.time! || later.kind === "step" || offer.kind === "step") return false;
    const isOwn = later.speaker !== "assistant";
    const gap = Math.abs(later.text.length - offer.text.length);
    if (later.speaker === offer.speaker && later.id !== offer.id && gap < offer.text.length / 3) {
      const [its, theirs] = [wordsOf(offer), wordsOf(later)];
      const differing = [...its].filter((word) => !theirs.has(word));
      const numbers = termsOf(offer.text.match(/\d+(?:\.\d+)*/g)?.join(" ") ?? "");
      const isVersion =
        differing.length <= (1 - SAME_STATEMENT) * its.size && differing.every((word) => numbers.includes(word));
      if (isVersion && differing.length > 0) return true;
    }
    return isOwn && relationOf(later.text, offer.text) === "reverses";
  };
  return (offer) => !reverted.has(offer.id!) && !wasDropped(offer) && !found.some((later) => overrules(later, offer));
}
