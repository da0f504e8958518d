import { hashOf } from "../../base/text/analyser.ts";
import { CODE_BLOCK } from "../../base/text/passages.ts";
import { proseShare, stanceOf } from "../../base/text/prose.ts";
import { partsOfStep } from "../../outside/sources/step-text.ts";

// 19 bits of each passage, by which a search ranks it unread. Any change to them needs a new `ANALYSER_VERSION`.

/** How a passage of a session is written, each from 0 to 1. */
export interface Style {
  prose: number;
  quoted: number;
  plan: number;
  cause: number;
  outcome: number;
}

const PROSE_STEPS = 2 ** 12 - 1;
const NO_STANCE = { plan: 0, cause: 0, outcome: 0 };

/** Only an agent's own sentences have a stance. */
export function packStyle(text: string, heading: string | null, isAgent: boolean): number {
  const isQuoted = heading === CODE_BLOCK;
  const { plan, cause, outcome } = isAgent && !isQuoted ? stanceOf(text) : NO_STANCE;
  const prose = Math.round(proseShare(text) * PROSE_STEPS);
  return prose | (Number(isQuoted) << 12) | ((plan * 2) << 13) | ((cause * 2) << 15) | ((outcome * 2) << 17);
}

export function unpackStyle(packed: number, into: Style): void {
  into.prose = (packed & PROSE_STEPS) / PROSE_STEPS;
  into.quoted = (packed >> 12) & 1;
  into.plan = ((packed >> 13) & 3) / 2;
  into.cause = ((packed >> 15) & 3) / 2;
  into.outcome = ((packed >> 17) & 3) / 2;
}

/** A step's style is the same for each run of its command. 0 for a passage that holds none. */
export function styleOfStep(text: string): number {
  const command = partsOfStep(text)?.command;
  return command === undefined ? 0 : 1 + (hashOf(command.replace(/\s+/g, " ")) % 0x7ffff);
}
