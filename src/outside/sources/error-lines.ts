import { stripVTControlCharacters } from "node:util";
import { groupBy } from "../../base/group-by.ts";
import { CUT, cutAt } from "./shell.ts";

const MOST_CHARACTERS = 1_000;
const LONGEST_LINE = 400;
/** Of a longer output, this much of each end is read whole, and only the errors between them. */
const END_CHARACTERS = 40_000;
const MOST_FROM_THE_MIDDLE = 50;

/** What a runner of tasks puts before each line: `[lint] `, `web:test: `, `apps/web build: ` or Docker's `#7 0.4 `. */
export const TASK: RegExp =
  /^(?:\[[\w:./@ -]{1,40}\] ?|(?![Ee]rror|fatal)[\w./@-]{1,40}[: ](?:build|test|lint|type-?check|check|dev)(?:[:-][a-z]{1,20})?: |#\d+ \d+\.\d+ )/;

/** One pattern of several, each of which may follow a task's name. */
function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(`^(?:${TASK.source})?(?:${patterns.map(({ source }) => source).join("|")})`);
}

/** A test runner, a compiler or a build says that it failed. No passing run prints these. */
const VERDICT = anyOf(
  /\s*(?:--- FAIL|FAIL(?:ED|URE)?\b|\(fail\)|not ok \d|BUILD FAIL)/,
  /.{0,200}\berror(?: [A-Z]{1,4}\d{3,5}|\[E\d+\]):/,
  /\S+\.\w+:\d+:\d+: (?!warning|note|info|hint)/,
  /[\s=#ℹ✖]*(?:(?:Tests?|Test (?:Files|Suites)|Found|test result):?\s+)?(?:\d+ \w+[,;|] )*[1-9]\d* (?:fail(?:ed|ing|ures?)?|errors?)\b/,
  /[#ℹ] fail [1-9]|✖ \d+ problems? \([1-9]|test result: FAILED/,
  /npm (?:ERR!|error)|\s*ELIFECYCLE|\s*ERR_PNPM|g?make(?:\[\d+\])?: \*\*\*|panic: |CONFLICT \(|Segmentation fault/,
  /.{0,80}\b(?:(?:task|script|hook|[Bb]uild|[Cc]ommand|[Cc]ompilation) failed\b|exited with (?:code|status) [1-9])/,
);

/** A program reports an error. A passing test may log one too. */
export const ERROR: RegExp = anyOf(
  /\s*(?:[\w.-]{1,30}:? )?(?:error|Error|ERROR|fatal|FATAL|Fatal error)(?::|\s+[^\s=(])/,
  /(?:Uncaught |E\s+|Caused by: )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::|$)/,
  /Traceback \(most recent|Exception in thread|thread '.*' panicked|\s*[✗✘×✕❌] |\s*! \[(?:remote )?rejected/,
  /\S+:\d+(?::\d+)?:? +(?:fatal )?error\b|\s+\d+:\d+\s+error\s/,
  /(?:[Ff]ailed to|[Uu]nable to|[Cc]ould not|[Cc]annot|[Uu]nknown (?:command|flag|option):?) /,
  /\* What went wrong:|[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`]/,
  /(?:错误|錯誤|致命错误|致命錯誤|エラー|오류)\s*[:：]/,
);

/** What a shell or a small tool says after its own name. */
export const COMPLAINT: RegExp =
  /^([\w./()-]{1,60})(?: ?:| \S+:).{0,300}?(?:not found|no such file|no matches found|permission denied|(?:illegal|invalid|unknown|unrecognized) (?:option|command|argument|primary|predicate)|syntax error|parse error|bad substitution|cannot |can't |is a directory|not permitted|not recognized|error:|\(\d+\) |没有那个文件|沒有此一檔案|未找到命令|見つかりません)/i;

export const FAILED_TEST: RegExp =
  /^(?:--- FAIL: |\(fail\) |not ok \d|FAILED \S+::|FAIL\s+\S+ > |FAIL: \w+ \(|[✕●] (?!Console|Test suite)|test \S+ \.\.\. FAILED|rspec \S+:\d)/;
export const TEST_TOTAL: RegExp =
  /^FAIL\s+\S+\s+[\d.]+s$|^(?:Tests?:?\s+|=+ )?\d+ (?:fail(?:ed|ing)?|pass(?:ed|ing)?)\b/;

/** Where a linter or a test points to. */
const LOCATION = /^.{0,20}?[\w./\\-]+\.\w+[:(]\d+/;
const HINT =
  /error|fail|fatal|denied|invalid|not (?:found|allowed)|unable|cannot|expected|missing|clippy::|错误|錯誤|失败|失敗|エラー|오류|실패/i;
/** Passing tests, quoted source, rules and the frames of other people's code. */
const NOISE = anyOf(
  /\s*(?:=== (?:RUN|PAUSE|CONT|NAME)|--- (?:PASS|SKIP)|\(pass\)|PASS\b|[✓✔√] |ok\s|\?\s.*no test files)/,
  /\s*>?\s*\d*(?: +\d+)?\s*[|│]|[\s^~━─═=*·⎯-]*$/,
  /\s+at .*(?:node_modules|node:|<anonymous>)/,
);

/** A passing test's name, or a quoted line of source, may hold the same words. */
export function isVerdict(line: string): boolean {
  return VERDICT.test(line) && !NOISE.test(line);
}

function isError(line: string): boolean {
  return isVerdict(line) || ERROR.test(line) || COMPLAINT.test(line);
}

function errorsWithin(text: string, from: number, to: number): string[] {
  const found: string[] = [];
  for (let at = text.indexOf("\n", from) + 1; at > 0 && at < to; ) {
    const end = text.indexOf("\n", at) + 1;
    const line = text.slice(at, Math.min(end > 0 ? end - 1 : to, at + 2 * LONGEST_LINE));
    if (HINT.test(line) && isError(line) && found.push(line, CUT) >= 2 * MOST_FROM_THE_MIDDLE) break;
    at = end;
  }
  return found;
}

/** An output's lines as a terminal would leave them, of a bounded length and number. */
export function linesOf(output: string): string[] {
  const tail = output.length - END_CHARACTERS;
  const read =
    tail <= END_CHARACTERS
      ? output
      : // Joining copies them, so that the whole output is not kept alive by its slices.
        [
          cutAt(output, END_CHARACTERS),
          ...errorsWithin(output, END_CHARACTERS, tail),
          `${CUT}${output.slice(tail).replace(/^[!-~]*/, "")}`,
        ].join("\n");
  return stripVTControlCharacters(read)
    .split("\n")
    .map((line) => line.trimEnd())
    .map((line) => cutAt(line.slice(line.lastIndexOf("\r") + 1), LONGEST_LINE))
    .filter(Boolean);
}

/** Where the failure's own lines start. Tests that passed may have logged errors, and what failed came after their total. */
export function afterPassingTests(lines: string[]): number {
  const bare = lines.map((line) => line.replace(TASK, "").trim());
  const isRed = (line: string): boolean =>
    FAILED_TEST.test(line) || /^FAIL\b/.test(line) || (TEST_TOTAL.test(line) && /\b[1-9]\d* (?:fail|error)/.test(line));
  const start = bare.findLastIndex((line) => TEST_TOTAL.test(line)) + 1;
  const isOwn = (line: string): boolean => isError(line) && !/\b(?:script|task) \W?test/.test(line);
  return start > 0 &&
    !bare.some(isRed) &&
    !/^[1-9]\d* errors?$/.test(bare[start] ?? "") &&
    bare.slice(start).some(isOwn)
    ? start
    : 0;
}

/** The first and the last error tell most: what lies between is often their consequence, or a passing test's log. */
function endsFirst(places: number[]): number[] {
  return places.map((_, at) => places[at % 2 === 0 ? at / 2 : places.length - (at + 1) / 2]!);
}

/** One of each kind before the second of any. A linter names its rule last. */
function kindsFirst(lines: string[], places: number[]): number[] {
  const kindOf = (at: number): string => lines[at]!.slice(lines[at]!.lastIndexOf(" ")).replace(/\d+/g, "");
  return [...new Set([...[...groupBy(places, kindOf).values()].map(([first]) => first!), ...places])];
}

/** These lines in their order, as many as fit, each once. A mark stands for each run of the others. */
function excerpt(lines: string[], wanted: number[]): string {
  const kept = new Map<string, number>();
  let room = MOST_CHARACTERS;
  for (const at of wanted) {
    const line = lines[at]!;
    if (kept.has(line) || line.length > room) continue;
    kept.set(line, at);
    room -= line.length + 1;
  }
  const isKept = (at: number): boolean => kept.get(lines[at]!) === at;
  return lines.flatMap((line, at) => (isKept(at) ? line : at === 0 || isKept(at - 1) ? CUT : [])).join("\n");
}

/** The lines of a failure that say why. */
export function errorLines(lines: string[]): string {
  const telling = [...lines.keys()].slice(afterPassingTests(lines)).filter((at) => !NOISE.test(lines[at]!));
  const those = (test: (line: string) => boolean): number[] => endsFirst(telling.filter((at) => test(lines[at]!)));
  const verdicts = kindsFirst(lines, those(isVerdict));
  const errors = those(isError);
  const isTelling = new Set(telling);
  const beside = (places: number[], distance: number): number[] =>
    places.map((at) => at + distance).filter((at) => isTelling.has(at));
  const leading = [...verdicts.slice(0, 4), ...errors.slice(0, 4)];
  const likely = [
    ...leading,
    ...those((line) => LOCATION.test(line)).slice(0, 2),
    ...beside(leading, 1),
    ...verdicts,
    ...errors,
    ...beside(leading, -1),
    ...beside(leading, 2),
    ...those((line) => HINT.test(line)),
  ];
  const isShort = telling.reduce((sum, at) => sum + lines[at]!.length, 0) < MOST_CHARACTERS / 2;
  return excerpt(lines, [...likely, ...endsFirst(telling).slice(0, isShort || errors.length === 0 ? undefined : 2)]);
}

/** For an output that also holds a file: the lines that pass the test, and nothing around them. */
export function onlyLines(lines: string[], test: (line: string) => boolean = isError): string {
  return excerpt(lines, endsFirst([...lines.keys()].filter((at) => test(lines[at]!))));
}
