import type { Ranked } from "./evidence.ts";
import type { Handover, Offer } from "./handover.ts";

const CHOICE = {
  /** A sentence is left out once its score is this far below the best one's. */
  spread: 3,
  /** No budget holds more. */
  most: 60,
  /** A long sentence takes the room of several, and each also pays a share of its memory's id and date. */
  thrift: 1.25,
  labelTokens: 12,
  fewestTokens: 6,
};
const WORDS_NAMED = 4;

function whyWithoutWords({ meaning, request, reply, rank, resumes }: Ranked["features"]): string {
  if (meaning > 0) return "near to the prompt in meaning";
  if (request > 0) return "answered a request like this one";
  if (reply > 0) return "said of work like this";
  return rank === 0 && resumes > 0 ? "where recent work stopped" : "from a conversation about the same things";
}

export function offerOf({ memory, text, start, end, shared, features }: Ranked): Offer {
  const words = [...new Set(shared)].slice(0, WORDS_NAMED).join(", ");
  const why = words ? `shares words with the prompt: ${words}` : whyWithoutWords(features);
  const { id, kind, time, speaker, conversation } = memory;
  return { id, kind, text, time, speaker, conversation, why, start, end };
}

export interface Verdict {
  /** The prompt is likely to need earlier work. */
  speaks: boolean;
  /** A program asked, and has no other way to learn what its user said: one shared word is enough. */
  isEager?: boolean;
}

/** "Let me have a look", "Understood.", a heading, or an order that was given for other work. */
function saysNothing({ features: { plan, user, wish, heading, names, shares, meaning }, tokens }: Ranked): boolean {
  return names + shares + meaning === 0 && (tokens < CHOICE.fewestTokens || (user ? !wish : plan + heading > 0));
}

/** An old question and a look around hold no finding, and nor does a conversation that is merely recent. */
function isBeside({ features: f }: Ranked): boolean {
  return f.userQuestion + f.looks > 0 || f.shares + f.meaning + f.conversation + f.exchange + f.rank === 0;
}

/** The sentences worth telling: the best first, and then those that give most for their tokens. Mostly there are none. */
export function worthTelling(ranked: Ranked[], { speaks, isEager }: Verdict): Ranked[] {
  const plain = ranked.filter(({ isPlain, shared }) => isPlain || (isEager && shared.length > 0));
  const said = (speaks ? ranked : plain).filter(
    (one) => one.memory.conversation && !saysNothing(one) && (isEager || !isBeside(one)),
  );
  const worth = ({ score, tokens }: Ranked): number => score - CHOICE.thrift * Math.log(tokens + CHOICE.labelTokens);
  const rest = said.slice(1, CHOICE.most).filter(({ score }) => score > said[0]!.score - CHOICE.spread);
  return [
    ...plain.filter(({ memory }) => !memory.conversation),
    ...said.slice(0, 1),
    ...rest.sort((a, b) => worth(b) - worth(a)),
  ];
}

/** When the agent has the best of them already, the second best would only be noise. */
export function handOver(offers: Offer[], handover: Handover, holds: (offer: Offer) => boolean): void {
  const best = offers.find(holds);
  if (best && handover.wasTold(best)) return;
  for (const offer of offers) if (handover.costOf(offer) <= handover.left && holds(offer)) handover.offer(offer);
}
