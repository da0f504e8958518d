import { OUTCOMES, type Outcome } from "../../outside/sources/command-outcome.ts";
import { arrayOf, objectOf } from "../../outside/sources/json.ts";
import { partsOfStep, type StepParts } from "../../outside/sources/step-text.ts";
import type { Memory } from "./memory.ts";

/** One command that an agent ran. */
export interface Step extends StepParts {
  outcome: Outcome;
  /** The files that were changed since the conversation's previous command. */
  edited: string[];
}

/** Undefined for another kind of memory, and for an item of a to-do list. */
export function stepOf({ kind, text, context }: Pick<Memory, "kind" | "text" | "context">): Step | undefined {
  const { outcome, edited } = objectOf(context?.step);
  const known = kind === "step" ? OUTCOMES.find((one) => one === outcome) : undefined;
  const parts = known && partsOfStep(text);
  return parts && { ...parts, outcome: known, edited: arrayOf(edited).map(String) };
}

export function hasFailed({ context }: Pick<Memory, "context">): boolean {
  const { outcome } = objectOf(context?.step);
  return outcome === "failed" || outcome === "refused";
}
