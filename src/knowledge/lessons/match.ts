import { headOf, keepsBooks, likeness, partsOf } from "./command.ts";
import type { Reading } from "./error.ts";
import type { Learnt, Met, Success } from "./lesson.ts";
import { WEIGHTS } from "./weights.ts";

/** What speaks for or against a lesson at a failure. Each is from 0 to 1. */
export const SIGNS = [
  "base",
  /** The same line says why a call failed. */
  "cause",
  /** The errors share their rarer words. */
  "likeness",
  "program",
  /** The linter names the rule that the lesson settled. */
  "rule",
  /** The error has the words that the remedy names, or lacks them. */
  "anchors",
  "strangers",
  /** The failure is about the code, and the lesson is not about one of its rules. */
  "code",
  /** The remedy worked in several conversations. */
  "proven",
  /** It often did not get past this failure. */
  "misses",
] as const;
export type Signs = Record<(typeof SIGNS)[number], number>;

export interface Candidate {
  learnt: Learnt;
  /** The success that is most like this failure. */
  nearest: Success;
  signs: Signs;
}

export type Rarity = (term: number) => number;

/** A word that most of a project's failures print, such as a passing test's log, tells none from another. */
export function rarityIn(failures: Met[]): Rarity {
  const causes = new Map(failures.map(({ cause, terms }) => [cause, terms]));
  const counts = new Map<number, number>();
  for (const terms of causes.values()) for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return (term) => Math.log(1 + (causes.size + 4) / (1 + (counts.get(term) ?? 0))) ** 2;
}

export function oddsOf(signs: Signs, weights: Signs): number {
  return SIGNS.reduce((sum, name) => sum + signs[name] * weights[name], 0);
}

/** The command that failed did what the lesson would tell it. */
function followsAlready({ parts, culprit }: Reading, { remedy }: Success): boolean {
  const words = parts.flatMap((part) => part.words);
  if (remedy.kind === "first")
    return parts.some(
      (part) =>
        !keepsBooks(part) && headOf(part).join(" ") === remedy.key && parts.indexOf(part) <= parts.indexOf(culprit),
    );
  const { added = [], dropped = [] } = remedy;
  return (
    added.length > 0 &&
    added.every((word) => words.includes(word)) &&
    !dropped.some((word) => words.includes(word)) &&
    !added.includes("cd")
  );
}

const MOST_COMPARED = 12;

export function candidatesFor(failed: Reading, lessons: Learnt[], rarity: Rarity, conversation?: string): Candidate[] {
  const own = new Map(failed.terms.map((term) => [term, rarity(term)]));
  const length = Math.sqrt([...own.values()].reduce((sum, weight) => sum + weight, 0));
  const isAboutCode = failed.sort === "test" ? failed.asserts : failed.sort !== "call";
  const signsOf = ({ failure, remedy }: Success, { worked, failedAgain, successes }: Learnt): Signs => {
    let [shared, theirs] = [0, 0];
    for (const term of failure.terms) [shared, theirs] = [shared + (own.get(term) ?? 0), theirs + rarity(term)];
    const found = remedy.anchors.filter((term) => own.has(term)).length;
    const anchors = found / Math.max(2, remedy.anchors.length);
    const isRule = remedy.rule !== undefined && failed.rules.includes(remedy.rule);
    const isPastHook = remedy.bypass === true && failure.sort !== "call" && failure.sort === failed.sort;
    const isSameProgram = failure.program === failed.program;
    return {
      base: 1,
      cause: Number(
        remedy.rule === undefined && (failed.lines.includes(failure.cause) || (isPastHook && isSameProgram)),
      ),
      likeness: shared / (length * Math.sqrt(theirs) || 1),
      program: isSameProgram ? 1 : failure.program.split(" ")[0] === failed.program.split(" ")[0] ? 0.5 : 0,
      rule: Number(isRule),
      anchors,
      strangers: remedy.anchors.length > 0 ? 1 - found / remedy.anchors.length : 0,
      code: Number(!isRule && !(isPastHook && isSameProgram) && (isAboutCode || remedy.rule !== undefined)),
      proven: 1 - 1 / new Set(successes.map((one) => one.failure.conversation)).size,
      misses: failedAgain / (worked + failedAgain),
    };
  };
  return lessons.flatMap((learnt) => {
    // What this conversation found out itself, it still knows.
    const earlier = learnt.successes.filter(({ failure }) => failure.conversation !== conversation);
    if (followsAlready(failed, learnt.best)) return [];
    const alike = earlier
      .filter(({ failure }, at) => at < MOST_COMPARED || failure.cause === failed.cause)
      .slice(0, 2 * MOST_COMPARED);
    const [best] = alike
      .map((nearest) => ({ learnt, nearest, signs: signsOf(nearest, learnt) }))
      .filter(({ signs }) => signs.cause + signs.rule > 0 || signs.likeness > 0.15)
      .sort((a, b) => b.signs.cause + b.signs.likeness - a.signs.cause - a.signs.likeness);
    return best ?? [];
  });
}

/** The lesson to give, or none: a wrong one costs more than a missing one. */
export function choose(candidates: Candidate[], weights: Signs = WEIGHTS): Candidate | undefined {
  return candidates
    .filter(({ signs }) => oddsOf(signs, weights) > 0)
    .sort((a, b) => oddsOf(b.signs, weights) - oddsOf(a.signs, weights))[0];
}

/** The lesson, with the example of its remedy that is nearest to the command in hand. */
export function exampleFor({ learnt }: Candidate, failed: Reading): Learnt {
  const { best, successes } = learnt;
  if (best.remedy.kind !== "changed") return learnt;
  const nearness = ({ failure, remedy }: Success): number => {
    const [part] = partsOf(failure.command);
    return remedy.key === best.remedy.key && part ? likeness(part, failed.culprit) : -1;
  };
  const nearest = [best, ...successes.slice(0, 2 * MOST_COMPARED)].sort((a, b) => nearness(b) - nearness(a))[0]!;
  return { ...learnt, best: nearest };
}
