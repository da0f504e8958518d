import type { Ranked } from "./evidence.ts";
import type { Handover, Offer } from "./handover.ts";

/** A memory that holds this much of the prompt, and two of its words, plainly bears on it. */
const PLAIN_COVERAGE = 0.5;
/** A sentence is left out once its score is this far below the best one's. */
const SPREAD = 3;
const WORDS_NAMED = 4;

function offerOf({ memory, text, start, end, shared }: Ranked): Offer {
  const words = [...new Set(shared)].slice(0, WORDS_NAMED).join(", ");
  const why = words ? `shares words with the prompt: ${words}` : "said at an earlier request like this one";
  return { id: memory.id, kind: memory.kind, text, time: memory.time, speaker: memory.speaker, why, start, end };
}

/** Decides whether to speak, and if so fills the handover with the best sentences. */
export function choose(ranked: Ranked[], odds: number, handover: Handover): void {
  const isPlain = ({ features, shared, sharedByPassage }: Ranked): boolean =>
    features.coverage >= PLAIN_COVERAGE && sharedByPassage >= 2 && shared.length > 0;
  for (const one of ranked) if (!one.memory.conversation && isPlain(one)) handover.offer(offerOf(one));
  const said = ranked.filter(({ memory }) => memory.conversation);
  if (said.length === 0 || odds < 0 || handover.isSpent(offerOf(said[0]!))) return;
  for (const one of said) if (one.score > said[0]!.score - SPREAD) handover.offer(offerOf(one));
}
