import { claimIn, type StatedFact } from "../../knowledge/library/claims.ts";
import { candidatesIn } from "./statements.ts";

/** The facts in the sentences that a text states plainly, and not as a guess, a question or part of a brief. */
export function claimsIn(text: string, project: string | null): StatedFact[] {
  return candidatesIn({ text }).flatMap((one) => (one.features.qualified ? [] : (claimIn(one.text, project) ?? [])));
}
