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

/** The same for each run of a command that ended alike. It is odd for a step that did not fail. */
export function styleOfStep(text: string, hasFailed: boolean): number {
  const command = partsOfStep(text)?.command.replace(/\s+/g, " ");
  return (command === undefined ? 0 : 2 + 2 * (hashOf(command) % 0x3ffff)) + Number(!hasFailed);
}

/** True too where an older index holds no style. */
export function mayHaveFailed(style: number): boolean {
  return style % 2 === 0;
}

export function mayBeSameRun(style: number, other: number): boolean {
  return style === other && style > 1;
}
