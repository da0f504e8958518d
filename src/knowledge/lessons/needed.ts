import {
  edits,
  fixes,
  headOf,
  isBypass,
  isFlag,
  isScript,
  keepsBooks,
  looks,
  type Part,
  purposeOf,
  shown,
  unquoted,
} from "./command.ts";
import type { Reading } from "./error.ts";
import type { Attempt, Run } from "./remedy.ts";

/** What tools call the work of making something ready. */
const READIES =
  /(?:^|[ :_-])(?:install|i|ci|add|sync|get|tidy|download|(?:re)?build|gen(?:erate)?|codegen|migrate|seed|up|(?:re)?start|stop|pull|fetch|rebase|login|auth|init|setup|bootstrap|upgrade|clean|prune|remove|unset|trust|use|activate|rm|p?kill(?:all)?|chmod|chown|mkdir|touch|cp|ln|export|source|cd)(?:$|[ :_-])/;
const RUNNER = /^(?:npx|bunx|pnpx|uvx|run|exec)$/;
export const LAYOUT: RegExp = /\bformat|fmt\b|prettier|\bstyle\b|indent|whitespace|line too long/i;
const MENDED = /files were modified by|\bre-?stage\b/i;
/** The network or a service failed for a moment, and is back whatever ran meanwhile. */
const PASSING =
  /(?:handshake|i\/o|connection|gateway|read|request) time(?:d )?out|ETIMEDOUT|ECONNRESET|EAI_AGAIN|connection reset|socket hang up|temporar(?:y failure|ily unavailable)|service unavailable|bad gateway|too many requests|rate limit|try again later/i;
const MOST_NEEDED = 2;

export interface Preparation {
  part: Part;
  run: Run;
}

/** Whether a program could have cleared the way, as against looking, checking or saving work. */
export function prepares(part: Part, run: Run, failed: Reading): boolean {
  const { parts, culprit, sort, line } = failed;
  if (/^git stash(?: push| -u|$)/.test(part.call)) return sort === "call" && /\bstash\b/.test(failed.error);
  // A hook that mends files stops the commit, until they are added again.
  if (/^git add /.test(part.call) && failed.program === "git commit" && MENDED.test(failed.error)) return true;
  if (part.program === "xargs") return sort === "call" && !looks(part);
  if (looks(part) || edits(part) || part.isPiped || part.program === "" || isScript(part)) return false;
  if (part.program === "cd") return run.parts.length === 1 && sort === "call";
  if (parts.slice(0, parts.indexOf(culprit)).some(({ call }) => call === part.call)) return false;
  if (keepsBooks(part)) return sort === "call" && line.includes(headOf(part).at(-1)!) && !keepsBooks(culprit);
  // A formatter mends the layout, and no other finding.
  if (fixes(part))
    return sort === "call" || (sort === "lint" && /fix|lint|check/.test(part.call)) || LAYOUT.test(failed.error);
  const purpose = purposeOf(part);
  return purpose === undefined || (purpose === "build" && sort !== "lint" && purposeOf(culprit) !== "build");
}

const argumentsOf = ({ call }: Part): string[] =>
  call
    .split(" ")
    .slice(1)
    .filter((word) => !isFlag(word))
    .map(unquoted);

/** The last one or two names of a path, without a generated one at its end. */
function placeIn(word: string): string {
  const names = word.split("/").filter((name) => !/^\.{0,2}$/.test(name));
  return (names.length > 1 && /[\d*]|-\w*[A-Z]/.test(names.at(-1)!) ? names.slice(0, -1) : names).slice(-2).join("/");
}

/** A program without the operands that differ each time. */
function keyOf(part: Part): string {
  const head = headOf(part);
  if (fixes(part)) return head.filter((word) => !RUNNER.test(word)).join(" ");
  // What a tool for files does depends wholly on where.
  const isForFiles = /^(?:rm|mkdir|chmod|cp|mv|touch|ln|cd|source|\.|(?:ba)?sh|python3?|node)$/.test(part.program);
  if (isForFiles) return `${part.program} ${placeIn(argumentsOf(part).at(-1) ?? "")}`;
  if (part.program === "export") return part.call.split("=")[0]!;
  return head.slice(0, part.program === "git" ? 2 : 4).join(" ");
}

/** What the error names of this program's operands, unless the failed command was given that itself. */
function anchorOf(part: Part, { error, parts }: Reading): string | undefined {
  if (fixes(part)) return undefined;
  return argumentsOf(part)
    .slice(Number(headOf(part).length > 1))
    .map(placeIn)
    .findLast(
      (place) =>
        place.length > 3 &&
        !READIES.test(` ${place} `.replace(/[:_-]/g, "")) &&
        error.includes(place) &&
        !parts.some(({ call }) => call.includes(place.split("/").at(-1)!)),
    );
}

/** Which of the programs between a failure and its retry was needed. */
export function needed(between: Preparation[], failed: Reading): Attempt | undefined {
  const distinct = [...new Map(between.map((one) => [keyOf(one.part), one])).values()];
  const readying = distinct.filter(({ part }) => READIES.test(headOf(part).join(" ")) || purposeOf(part) === "build");
  // A report on the code is answered by an edit, and whatever else ran beside that was mostly a look.
  const possible = failed.sort === "call" ? distinct : readying;
  const named = distinct.filter((one) => fixes(one.part) || (possible.includes(one) && anchorOf(one.part, failed)));
  // Of several programs that nothing ties to the error, any or none may have helped.
  const isAlone = distinct.length === 1 && failed.isStated;
  const guesses = PASSING.test(failed.line) ? [] : [readying, isAlone ? possible : []];
  const likely = [named, ...guesses].find((some) => some.length > 0);
  if (!likely || (likely === readying && likely.length > 2 * MOST_NEEDED)) return undefined;
  const chosen = likely.slice(-MOST_NEEDED);
  const parts = chosen.flatMap(({ part, run }) =>
    part.isPiped ? [run.parts[run.parts.indexOf(part) - 1]!, part] : part,
  );
  return {
    kind: "first",
    key: keyOf(parts.at(-1)!),
    command: shown(parts),
    ...(parts.some((part) => part.words.some((word) => isBypass(part, word))) && { bypass: true }),
    anchor: anchorOf(parts.at(-1)!, failed),
    sources: chosen.map(({ run }) => run.id),
  };
}
