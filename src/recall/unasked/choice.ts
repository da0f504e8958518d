import type { Ranked } from "./evidence.ts";
import type { Handover, Offer } from "./handover.ts";

/** A memory that holds this much of the prompt, and two of its words, plainly bears on it. */
const PLAIN_COVERAGE = 0.5;
/** A sentence is left out once its score is this far below the best one's. */
const SPREAD = 3;
const WORDS_NAMED = 4;

export function offerOf({ memory, text, start, end, shared }: Ranked): Offer {
  const words = [...new Set(shared)].slice(0, WORDS_NAMED).join(", ");
  const why = words ? `shares words with the prompt: ${words}` : "said at an earlier request like this one";
  const { id, kind, time, speaker } = memory;
  return { id, kind, text, time, speaker, why, start, end };
}

export interface Verdict {
  /** The logarithm of the odds that the prompt needs earlier work, counted from where recall speaks. */
  odds: number;
  /** A program asked, and has no other way to learn what its user said: one shared word is enough. */
  isEager?: boolean;
}

/** The sentences worth telling, best first. Mostly there are none. */
export function worthTelling(ranked: Ranked[], { odds, isEager }: Verdict): Ranked[] {
  const isPlain = ({ memory, features, shared, sharedByPassage }: Ranked): boolean =>
    shared.length > 0 &&
    (isEager || (!memory.conversation && features.coverage >= PLAIN_COVERAGE && sharedByPassage >= 2));
  const said = odds < 0 ? [] : ranked.filter(({ memory }) => memory.conversation);
  return [...new Set([...ranked.filter(isPlain), ...said.filter(({ score }) => score > said[0]!.score - SPREAD)])];
}

/** When the agent has the best of them already, the second best would only be noise. */
export function handOver(offers: Offer[], handover: Handover, holds: (offer: Offer) => boolean): void {
  const best = offers.find(holds);
  if (best && handover.wasTold(best)) return;
  for (const offer of offers) if (handover.costOf(offer) <= handover.left && holds(offer)) handover.offer(offer);
}
