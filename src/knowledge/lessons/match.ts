import { headOf, isFlag, keepsBooks, likeness, partsOf, unquoted } from "./command.ts";
import { REFUSAL, type Reading } from "./error.ts";
import type { Learnt, Met, Success } from "./lesson.ts";
import { WEIGHTS } from "./weights.ts";

/** What speaks for or against a lesson at a failure. Each is from 0 to 1. */
export const SIGNS = [
  "base",
  /** The same line says why it failed, or the error names what the remedy does. */
  "cause",
  /** The errors share their rarer words. */
  "likeness",
  /** The errors share their lines. */
  "lines",
  "program",
  /** The linter names the rule that the lesson settled. */
  "rule",
  /** The failure is about the code, and the lesson is not about one of its rules. */
  "code",
] as const;
export type Signs = Record<(typeof SIGNS)[number], number>;

export interface Candidate {
  learnt: Learnt;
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
        !keepsBooks(part) &&
        headOf(part).join(" ") === remedy.key &&
        (part === culprit ? !/--check\b/.test(part.call) : parts.indexOf(part) < parts.indexOf(culprit)),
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
const LEAST_LIKENESS = 0.3;

function signsOf(
  failed: Reading,
  { failure, remedy }: Success,
  { worked }: Learnt,
  cosine: (terms: number[]) => number,
): Signs {
  const isRule = remedy.rule !== undefined && failed.rules.includes(remedy.rule);
  const isSameProgram = failure.program === failed.program;
  // Whatever a hook finds, a project may have a reason, or the habit, to go round it.
  const isHabit =
    remedy.bypass === true &&
    remedy.kind === "changed" &&
    (worked > 1 || remedy.said !== undefined) &&
    isSameProgram &&
    failure.sort !== "call" &&
    failure.sort === failed.sort;
  const isAnchored = remedy.anchor !== undefined && failed.error.includes(remedy.anchor);
  const isCause = remedy.rule === undefined && (failed.lines.includes(failure.cause) || isAnchored || isHabit);
  const isAboutCode = failed.sort === "test" ? failed.asserts : failed.sort !== "call";
  const shared = failure.lines.filter((line) => failed.lines.includes(line)).length;
  return {
    base: 1,
    cause: Number(isCause),
    likeness: cosine(failure.terms),
    lines: (2 * shared) / (failure.lines.length + failed.lines.length),
    program: isSameProgram ? 1 : Number(failure.program.split(" ")[0] === failed.program.split(" ")[0]) / 2,
    rule: Number(isRule),
    code: Number(!isRule && !isHabit && !isAnchored && isAboutCode),
  };
}

/** The lessons that could bear on a failure. What its own conversation found out, the agent still knows. */
export function candidatesFor(failed: Reading, lessons: Learnt[], rarity: Rarity, conversation?: string): Candidate[] {
  const own = new Map(failed.terms.map((term) => [term, rarity(term)]));
  const size = [...own.values()].reduce((sum, weight) => sum + weight, 0);
  const cosine = (terms: number[]): number => {
    let [shared, theirs] = [0, 0];
    for (const term of terms) [shared, theirs] = [shared + (own.get(term) ?? 0), theirs + rarity(term)];
    return shared / (Math.sqrt(size * theirs) || 1);
  };
  const words = new Set(failed.parts.flatMap((part) => part.words.map((word) => unquoted(word).split("=")[0])));
  const applies = ({ failure, remedy: { anchor, rule, dropped = [] } }: Success): boolean =>
    failure.conversation !== conversation &&
    // That another program refused another flag is no help, however alike their usage reads.
    (failure.program === failed.program ||
      !dropped.some(isFlag) ||
      dropped.some((word) => words.has(word.split("=")[0]))) &&
    (anchor === undefined || failed.error.includes(anchor) || failure.cause === failed.cause) &&
    // A server refuses every wrong address in the same words.
    (!REFUSAL.test(failure.line) || failure.cause === failed.cause) &&
    (rule === undefined || failed.rules.includes(rule));
  return lessons.flatMap((learnt) => {
    const [best] = (followsAlready(failed, learnt.best) ? [] : learnt.successes)
      .filter(applies)
      .filter(({ failure }, at) => at < MOST_COMPARED || failure.cause === failed.cause)
      .slice(0, 2 * MOST_COMPARED)
      .map((success) => ({ learnt, signs: signsOf(failed, success, learnt, cosine) }))
      .filter(({ signs }) => signs.cause + signs.rule > 0 || signs.likeness > LEAST_LIKENESS)
      .sort((a, b) => b.signs.cause + b.signs.likeness - a.signs.cause - a.signs.likeness);
    return best ?? [];
  });
}

/** The lessons to give, the best first, or none: a wrong one costs more than a missing one. Only a linter's rules add up. */
export function choose(candidates: Candidate[], weights: Signs = WEIGHTS): Candidate[] {
  return candidates
    .filter(({ signs }) => oddsOf(signs, weights) > 0)
    .sort((a, b) => oddsOf(b.signs, weights) - oddsOf(a.signs, weights))
    .filter(({ signs }, at) => at === 0 || signs.rule > 0);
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
