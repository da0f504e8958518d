import {
  edits,
  headOf,
  isBypass,
  isFlag,
  isScript,
  keepsBooks,
  likeness,
  looks,
  operandsOf,
  type Part,
  purposeOf,
  queries,
  setsUp,
  shown,
  unquoted,
} from "./command.ts";
import { REFUSAL, type Reading } from "./error.ts";
import type { Attempt, Run } from "./remedy.ts";

const ASKS_FOR_HELP = / (?:--help|-h|help|--version)(?: |$)/;
/** These change how much runs or is printed, and so a pass with them is luck or a narrower question. */
const NARROWS =
  /^-+(?:v+|q|s|x|t|k|g|verbose|quiet|silent|count|run|grep|filter|race|short|bail|reporter|tb|no-color)$/;
const LONGEST_WORD = 60;
const MOST_WORDS = 3;

const wordsIn = (parts: Part[]): string[] =>
  parts.flatMap(({ words }) =>
    words.flatMap((word) => (/^-[^=]*=/.test(word) ? word.split(/=(.*)/s, 2) : word)).map(unquoted),
  );
const without = (words: string[], others: string[]): string[] =>
  [...new Set(words)].filter((word) => !others.includes(word));
const escaped = (text: string): string => text.replace(/[^\w/-]/g, "\\$&");
const isPath = (word: string): boolean => !isFlag(word) && /^\S*[/.]\S*$/.test(word) && word !== "/dev/null";

/** Whether two paths or addresses could be spellings of one: most of the names in the longer stand in both. */
function isSamePlace(was: string, is: string): boolean {
  const namesIn = (path: string): string[] => path.match(/[^/?&=.]+/g) ?? [];
  const [ours, theirs] = [namesIn(was), namesIn(is)];
  const shared = ours.filter((name) => theirs.includes(name)).length;
  return (
    shared === ours.length ||
    is.endsWith(was.replace(/.*\/(?=.)/, "/")) ||
    shared > 0.7 * Math.max(ours.length, theirs.length)
  );
}

/** How well a program that is not the failed one could stand for it, from 0 to 1. */
function fitAsSubstitute(part: Part, { culprit, sort, line }: Reading, isSameJob: boolean): number {
  const [head, like] = [headOf(culprit), likeness(part, culprit)];
  const isSameProgram = part.program === culprit.program;
  const isGivenSame = operandsOf(culprit).some((word) => part.call.includes(word));
  const purposes = new Set([purposeOf(part), purposeOf(culprit)]);
  if (looks(part) && !looks(culprit)) return 0;
  if (purposes.size > 1 && !purposes.has(undefined) && !(sort === "compile" && isGivenSame)) return 0;
  if (sort !== "call") return like >= 0.55 && isSameProgram ? like : 0;
  if (isSameJob) return 0.6 + like / 4;
  const isWrapped = new RegExp(`[ /]${escaped(head.length > 1 ? head.join(" ") : culprit.call)} `).test(
    `${part.call} `,
  );
  if (!isSameProgram && isWrapped) return 0.6;
  // Another subcommand of the same tool is its next job, unless the error names the old one or it is given the same things.
  if (like >= 0.5 && (!isSameProgram || isGivenSame || line.includes(head.at(-1)!))) return like;
  if (isSameProgram) return isGivenSame && !keepsBooks(part) ? 0.4 : 0;
  // Where a program is missing, another with the same purpose takes its place.
  return purposes.size === 1 && !purposes.has(undefined) && line.includes(culprit.program) ? 0.3 : 0;
}

/** The part of a later command that does the failed one's job. */
export function retryIn({ parts }: Run, failed: Reading, mayDiffer: boolean): Part | undefined {
  const { culprit } = failed;
  const head = headOf(culprit).join(" ");
  const fits = parts.map((part) => {
    if (part.call === culprit.call) return 2;
    if (ASKS_FOR_HELP.test(part.call) || edits(part) !== edits(culprit)) return 0;
    const other = headOf(part).join(" ");
    // `git stash drop` is no way to `git stash`.
    const isExtended = head.includes(" ") && other.startsWith(`${head} `);
    if (isExtended && part.call === other && !/usage|required|missing/i.test(failed.error)) return 0;
    const isSameJob = other === head || isExtended;
    const like = likeness(part, culprit);
    if (isSameJob && (like >= 0.5 || keepsBooks(part))) return 1 + like / 2;
    return mayDiffer ? fitAsSubstitute(part, failed, isSameJob) : 0;
  });
  return Math.max(...fits) > 0 ? parts[fits.indexOf(Math.max(...fits))] : undefined;
}

/** The error speaks of this word of the command, or of the folder that it lies in. */
function isBlamed({ why: error }: Reading, word: string): boolean {
  const named = escaped(word.replace(/\/[^/]*\.\w+$/, ""));
  if (/^-\w$/.test(word) && new RegExp(`option -- '?${word[1]}`).test(error)) return true;
  return word.length > 1 && word.length < 200 && new RegExp(`(?<![\\w-]|\\d\\.)${named}(?![\\w-])`).test(error);
}

/** Whether the retry asks what the failed program asked, and not less or something else. */
function asksTheSame(retry: Part, failed: Reading, dropped: string[], added: string[]): boolean {
  const { culprit, sort } = failed;
  const isBlamedFlag = dropped.some((word) => isFlag(word) && isBlamed(failed, word));
  // So is one with another number, such as a longer wait, unless the error names the old one.
  const isIdle = (word: string): boolean => NARROWS.test(word) || (/^\d+[smh]?$/.test(word) && !isBlamed(failed, word));
  if ([...dropped, ...added].every(isIdle) && !isBlamedFlag) return false;
  if (!isBlamedFlag && (!failed.isStated || failed.isGuess) && !dropped.some((word) => isBlamed(failed, word)))
    return false;
  if (sort === "call") {
    if (queries(culprit) && headOf(retry).join() === headOf(culprit).join())
      return (
        dropped.some((word) => isBlamed(failed, word) && !operandsOf(culprit).slice(0, 1).includes(word)) ||
        (dropped.length === 0 && added.some(isFlag))
      );
    // One look is easily taken for another.
    if (looks(culprit))
      return isBlamedFlag || retry.program !== culprit.program || failed.line.startsWith(`${culprit.program}: error`);
    if (isBlamedFlag) return true;
    if (isScript(culprit)) return !dropped.some((word) => /\s/.test(word));
    if (culprit.program === "cd")
      return unquoted(retry.call).endsWith(unquoted(culprit.words.at(-1)!).replace(/.*\/(?=.)/, "/"));
    const [were, are] = [culprit, retry].map((part) => operandsOf(part).filter(isPath)) as [string[], string[]];
    const numbers = were.flatMap((word) => word.match(/\d{3,}/g) ?? []);
    if (REFUSAL.test(failed.line) && numbers.some((number) => !retry.call.includes(number))) return false;
    // The same program, given wholly other things, is doing its next job.
    return (
      were.length === 0 ||
      are.length === 0 ||
      were.some((was) => retry.call.includes(was) || are.some((is) => isSamePlace(was, is))) ||
      likeness(retry, culprit) >= 0.7
    );
  }
  // Of code that failed its check, only another way to run that same check counts.
  const own = wordsIn([retry]).filter((word) => added.includes(word));
  const head = headOf(retry);
  return (
    own.every((word) =>
      isFlag(word)
        ? !NARROWS.test(word)
        : head.slice(0, 2).includes(word) || word === "/dev/null" || /^\d+$/.test(word),
    ) &&
    added.length > 0 &&
    !dropped.some(isPath) &&
    (sort === "compile" || purposeOf(retry) === purposeOf(culprit))
  );
}

/** The retry with what sets its line up, if that differs from the failed command in a way that could matter. */
export function changeIn(run: Run, retry: Part, failed: Reading): (Attempt & { isBlamed: boolean }) | undefined {
  const whole = (parts: Part[], part: Part): Part[] => {
    const at = parts.indexOf(part);
    const isFed = retry.isPiped && !failed.culprit.isPiped && !looks(retry);
    return parts.filter(
      (one, place) => place === at || (place < at && (setsUp(one) || (isFed && part.isPiped && place === at - 1))),
    );
  };
  const [was, is] = [whole(failed.parts, failed.culprit), whole(run.parts, retry)];
  const isMessage = (word: string): boolean => /\s/.test(word) && (keepsBooks(retry) || failed.sort !== "call");
  const [before, after] = [was, is].map((parts) => wordsIn(parts).filter((word) => !isMessage(word))) as [
    string[],
    string[],
  ];
  const [dropped, added] = [without(before, after), without(after, before)];
  const bypass = added.filter((word) => isBypass(retry, word));
  if (bypass.length === 0 && !asksTheSame(retry, failed, dropped, added)) return undefined;
  const telling = (words: string[]): string[] => words.filter((word) => isFlag(word) || /^[a-z][a-z\d:]*$/.test(word));
  const blamed = dropped.filter((word) => isBlamed(failed, word));
  const left = was.find(({ program }) => program === "cd" && dropped.includes(program));
  const lacks =
    bypass.length > 0 || setsUp(retry) ? [] : left ? left.words : blamed.length > 0 ? blamed : telling(dropped);
  const gains = bypass.length > 0 ? bypass : telling(added);
  const at = run.parts.indexOf(retry);
  const isFedAnew = retry.isPiped && !failed.culprit.isPiped && is.length === 1;
  const line = setsUp(retry) ? run.parts.slice(0, at + 2) : isFedAnew ? run.parts.slice(at - 1, at + 1) : is;
  const command = shown(line, failed.culprit);
  const refused = failed.sort === "call" ? blamed.find((word) => word.startsWith("-")) : undefined;
  if (command === shown(was, failed.culprit) && blamed.length === 0) return undefined;
  return {
    kind: "changed",
    key: `${telling(lacks).join(" ")} → ${gains[0] ?? ""}`,
    command,
    dropped: lacks.filter((word) => word.length <= LONGEST_WORD && !command.includes(word)).slice(0, MOST_WORDS),
    added: gains.slice(0, MOST_WORDS),
    ...(bypass.length > 0 ? { bypass: true } : refused && { refused }),
    sources: [run.id],
    isBlamed: bypass.length > 0 || blamed.length > 0,
  };
}
