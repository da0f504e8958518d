import { groupBy } from "../../base/group-by.ts";
import { hashOf } from "../../base/text/analyser.ts";
import { oneLine } from "../../base/text/inert.ts";
import {
  afterPassingTests,
  COMPLAINT,
  ERROR,
  FAILED_TEST,
  isVerdict,
  TASK,
  TEST_TOTAL,
} from "../../outside/sources/error-lines.ts";
import { CUT } from "../../outside/sources/shell.ts";
import { headOf, looks, type Part, partsOf, purposeOf, queries, setsUp } from "./command.ts";

/** `call`: the command or its surroundings were at fault. The others found fault with the code. */
export type Sort = "call" | "lint" | "compile" | "test";

/** What a failure is known by. */
export interface Symptom {
  sort: Sort;
  /** The program that failed, with its first subcommand. */
  program: string;
  /** The line that says why. */
  line: string;
  /** A hash of that line without what varies between runs. */
  cause: number;
  /** The same for each of its lines. */
  lines: number[];
  /** The linters' rules that it names. */
  rules: string[];
  terms: number[];
  /** A test found a wrong value, as against being unable to run. */
  asserts: boolean;
}

export interface Reading extends Symptom {
  parts: Part[];
  /** The part that failed, as far as the error tells. */
  culprit: Part;
  /** Nothing tells it from another program of its line. */
  isGuess: boolean;
  /** Some line says what went wrong. A program that was stopped, or whose output was filtered, may have none. */
  isStated: boolean;
  error: string;
  /** The error without its totals and verdicts. */
  why: string;
  /** For each rule, the line that reports it. */
  findings: Map<string, string>;
}

/** Echoed commands, totals and verdicts, which are the same whatever went wrong. */
const SAYS_NOTHING =
  /^(?:[$>+] |[ -@[-`{-~…·]*$|[\w./-]*$|# |hint:|warn(?:ing)?\b|note:|tip:|Traceback|File "|at .*:\d+:\d+\)?$|For more information|Run .*--help|(?:FAIL(?:ED)?|ERROR)\b:?\s?\S*(?: \S+)?(?: \[.*\])?$|ok\s|Finished in|Checked \d|Ran \d|Found \d|\W*\d+ (?:issues?|problems?|pass|fail|errors?|warnings?|tests?|expect)|\* \w+: \d+$|npm (?:ERR!|error)(?: (?:code|errno|path|syscall|A complete log|command|Lifecycle|workspace|location)\b|$)|FAILURE: Build|\* (?:What went wrong|Try):|(?:\[INFO\] )?BUILD FAIL|exit status \d|Node\.js v|g?make.*\*\*\* \[)|\b(?:task|script|hook|command|job|step|process)\b.{0,60}\b(?:failed|exited)\b(?!: \D).{0,24}$|\b(?:errors|warnings) were emitted|deprecated, please|ELIFECYCLE|could not compile|aborting due to/i;
const ASSERTION =
  /\bAssertion(?:Failed)?Error\b|\bexpect\(.*\)\.|^(?:E +)?assert |^(?:Expected|Received)\b.*:|assertion .*failed/;
const LOCATED =
  /^(?:.{0,12} )?[\w./@\\[\]-]+\.\w{1,6}(?::\d+:(?:\d+\b|\s(?!in ))|\(\d+,\d+\))|^\d+:\d+\s+(?:error|warning)\b|^error\[E\d+\]/;
/** How linters name a rule beside a finding. */
const RULE = [
  /\b(?:lint\/\w+\/|clippy::)([\w-]+)/,
  /\b([A-Z][a-z]+\/[A-Z]\w+):/,
  /(?:^\d+:\d+\s.*\s{2}|\s[([])([a-z@][\w@/-]{3,})[)\]]?$/,
  /:\d+:? (?!TS|CS)([A-Z]{1,4}\d{3,4})\b/,
];
/** A total of one rule's findings, and a finding whose place is on the next line. */
const UNLOCATED_RULE = [/^\* ([a-z]\w+): \d+$/, /^([A-Z]{1,4}\d{3,4}) (?:\[\*\] )?[A-Z`]/];
/** These only say that the code is unfinished, which no earlier remedy bears on. */
const UNFINISHED = /unused|undef|typecheck|^F(?:401|8\d\d)$|-(?:type|defined|attr|arg|value)$|^assignment$/i;
const NOT_THERE = /no such file|not found|cannot find|can't open|does not exist|did not match/i;
const TROUBLE =
  /\b(?:errors?|fail(?:ed|ure)?|fatal|denied|invalid|unknown|unable|cannot|missing|refused|ignored|requires?d?|not|no|refusing|rejected|issues|deprecated|unsupported|illegal|must|replaced|modified by|incompatible|needed|exclude)\b|[错錯][误誤]|失[败敗]|エラー|오류|실패/i;
export const REFUSAL: RegExp = /\b40\d\b/;
const MOST_TERMS = 120;
const OPENING_WORDS = 4;
const MANY = 3;

/** A line without what differs from one run to the next: paths, numbers, and the names that the command was given. */
function templateOf(line: string, given: Set<string>): string {
  // Which file is missing is the whole cause, unless the shell merely stood in another folder.
  const keepsName = NOT_THERE.test(line) && !/\bcd:/.test(line);
  // An unquoted pattern, and a file that `sed` takes for its script, are each one cause with many faces.
  return line
    .replace(/^\/[\w/.-]*\/(?=[\w-]+: )/, "")
    .replace(/(?<=^sed: \d+: )"[\w./@-]+(?: \.\.\.)?": .*/, "_")
    .replace(/(?<=no matches found: ).*?([[?]|=(?=\*)).*/, "$1")
    .replace(/[\w@.~+-]*(?:[/\\][\w@.~+-]+)+\/?|[\w-]+\.[a-z]{1,4}\b(?=[:(]\d)/g, (path) =>
      keepsName ? path.replace(/.*[/\\](?=.)/, "") : "_",
    )
    .replace(/[\w.-]+/g, (word) =>
      given.has(word) && !keepsName ? "_" : /^(?=.*\d)[\da-f.]+m?s?$/.test(word) ? "0" : word,
    )
    .replace(/\S+ -> \S+|(?<=['"`])[a-z]+[A-Z]\w+(?=['"`])/g, "_")
    .replace(/(?<=\bcd:.*: )\S+$|(?<=\bcd: )\S+(?=: )/, "_")
    .replace(/^(?:\(eval\)|\S*sh):(?: line)? ?(?:0:)? ?/, "");
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/-{0,2}[a-z_][a-z\d_]*|[^\0-\u2fff]{1,2}/g) ?? [];
}

/** The program that the error points to. Failing that, the last that does any work. */
function culpritOf(parts: Part[], lines: string[], line: string, sort: Sort): Pick<Reading, "culprit" | "isGuess"> {
  const named = new Set(wordsOf([line, ...lines.filter((one) => ERROR.test(one))].join(" ")));
  const all = new Set(wordsOf(lines.join(" ")));
  const blames = parts.map((part, at) => {
    const { program, words } = part;
    const head = headOf(part).flatMap(wordsOf);
    const name = program.replace(/\W/g, ".");
    const complains = program !== "" && new RegExp(`(?:^|[:/] ?)${name}:|: (?:\\S*/)?${name}$`).test(line);
    const isExpanded = /no matches found: /.test(line) && words.some((word) => line.endsWith(` ${word}`));
    const isFlagged = words.some((word) => /^--?\w/.test(word) && named.has(word.toLowerCase().split("=")[0]!));
    const operands = words.filter((word) => /[/.*]./.test(word)).map((word) => word.replace(/\/[^/]*\.\w+$/, ""));
    const isQuoted = sort === "call" && operands.some((word) => lines.some((one) => one.includes(word)));
    const works = !looks(part) && !setsUp(part) && !part.isPiped;
    // A commit and a push run hooks, which check the code.
    const checks =
      purposeOf(part) === sort ? 1.5 : purposeOf(part) !== undefined || /\bgit (?:commit|push)/.test(part.call);
    return (
      (sort === "call" ? 8 * Number(complains || isExpanded) + 5 * Number(isFlagged) : 5 * Number(checks)) +
      3 * Number(works) +
      2 * Number(head.some((word) => named.has(word) && word !== "git")) +
      (isQuoted && (works || NOT_THERE.test(line)) ? 2.5 : 0) +
      Number(head.length > 1 && all.has(head.at(-1)!)) +
      Number(!part.isPiped) / 2 +
      at / 100
    );
  });
  const most = Math.max(...blames);
  const culprit = parts[blames.indexOf(most)]!;
  const isLike = (part: Part): boolean => headOf(part).join() === headOf(culprit).join();
  return { culprit, isGuess: parts.some((part, at) => !isLike(part) && blames[at]! > most - 0.4) };
}

function findingsIn(lines: string[]): Map<string, string> {
  const findings = new Map<string, string>();
  for (const line of lines) {
    const patterns = LOCATED.test(line) || line.includes("clippy::") ? RULE : UNLOCATED_RULE;
    const rule = patterns.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
    if (rule && !findings.has(rule)) findings.set(rule, line);
  }
  return findings;
}

/** The first error, unless another comes again and again: a log's errors are each different, and a fault's are alike. */
function causeAmong(errors: string[]): string | undefined {
  const alike = groupBy(errors, (line) => line.split(" ", OPENING_WORDS).join(" "));
  return [...alike.values()].find((lines) => lines.length >= MANY)?.[0] ?? errors[0];
}

/** What kind of failure these lines report, and the one of them that says why. */
function diagnose(
  all: string[],
  lines: string[],
  findings: Map<string, string>,
): Pick<Symptom, "sort" | "rules" | "asserts"> & { line?: string } {
  const errors = lines.filter((line) => (ERROR.test(line) || COMPLAINT.test(line)) && !FAILED_TEST.test(line));
  const stated = all.some((line) => line.startsWith("Traceback (most")) ? errors.at(-1) : causeAmong(errors);
  const [test, located] = [FAILED_TEST, LOCATED].map((pattern) => lines.find((line) => pattern.test(line)));
  const rules = [...findings.keys()].filter((rule) => !UNFINISHED.test(rule));
  const hasAssertion = all.some((line) => ASSERTION.test(line));
  if (test || hasAssertion || all.some((line) => TEST_TOTAL.test(line))) {
    // Go's tests have no word for an assertion: they report from a place in the test's file.
    const asserts = hasAssertion || !stated || (located !== undefined && /_test\.\w+:/.test(located));
    // Tests that pass log errors too, so the cause is the error beside the first failed one, or else the last.
    const distance = (line: string): number => Math.abs(lines.indexOf(line) - lines.indexOf(test ?? lines.at(-1)!));
    const [nearest = stated] = errors.filter((line) => !isVerdict(line)).sort((a, b) => distance(a) - distance(b));
    return { sort: "test", rules, asserts, line: asserts ? (test ?? nearest) : nearest };
  }
  if (rules.length > 0) return { sort: "lint", rules, asserts: false, line: findings.get(rules[0]!) };
  const isCompiled = located !== undefined || findings.size > 0;
  return { sort: isCompiled ? "compile" : "call", rules, asserts: false, line: isCompiled ? located : stated };
}

/** Undefined when the failure says nothing by which it could be known again. `anchor` is what its remedy went on to name. */
export function readFailure(command: string, error: string, anchor?: string): Reading | undefined {
  const parts = partsOf(command);
  const whole = error.split("\n").map((line) =>
    line
      .replace(TASK, "")
      .replace(CUT, "")
      .replace(/[─-╿]+/g, " ")
      .trim(),
  );
  const all = whole.slice(afterPassingTests(whole));
  const lines = all.filter((line) => line && (LOCATED.test(line) || !SAYS_NOTHING.test(line)));
  const findings = findingsIn(all);
  const { sort, rules, asserts, line: stated } = diagnose(all, lines, findings);
  const anchored = anchor && !stated?.includes(anchor) && lines.find((one) => ERROR.test(one) && one.includes(anchor));
  const telling = (anchored || stated) ?? lines.find((one) => TROUBLE.test(one) && !/^usage/i.test(one));
  const line =
    telling ??
    lines.find((one) => !/^(?:usage|To |From |at )/i.test(one)) ??
    lines[0] ??
    all.findLast((one) => /\p{L}/u.test(one));
  if (parts.length === 0 || line === undefined) return undefined;
  const { culprit, isGuess } = culpritOf(parts, all, line, sort);
  const given = new Set(parts.flatMap(({ words }) => words.slice(1).filter((word) => /^\w.*[\d.-]/.test(word))));
  // A server's refusal does not say what was asked of it.
  const route = culprit.words.find((word) => word.includes("/"))?.replace(/\d+|["']|\?.*/g, "") ?? "";
  const causeOf = (one: string): number =>
    hashOf(oneLine(templateOf(one, given)) + (one === line && REFUSAL.test(one) ? route : ""));
  return {
    sort,
    program: headOf(culprit).slice(0, 2).join(" "),
    line: oneLine(line),
    cause: causeOf(line),
    lines: [...new Set([line, ...lines].map(causeOf))],
    asserts,
    rules,
    terms: [...new Set(wordsOf([line, ...lines].join(" ")))].slice(0, MOST_TERMS).map(hashOf),
    parts,
    culprit,
    isGuess,
    isStated: telling !== undefined || /^usage/i.test(line) || line.startsWith(`${culprit.program}: `),
    error,
    findings,
    why: [...lines, ...all.filter((one) => /^\S+\/\S+$/.test(one))].join("\n"),
  };
}

/** It is only that a file was looked for in the wrong place, or that a look found nothing. */
export function isMiss({ culprit, line, isStated }: Reading): boolean {
  const isMissing = NOT_THERE.test(line) && !/command not found|: not found$/.test(line);
  const isRefused = ERROR.test(line) || COMPLAINT.test(line) || /^usage|^unknown/i.test(line);
  return looks(culprit) && (isMissing || !(isRefused || (isStated && queries(culprit))));
}
