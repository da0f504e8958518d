import { withoutPrivate } from "../../base/text/private-tag.ts";
import { COMPLAINT, ERROR, errorLines, isVerdict, linesOf, onlyLines } from "./error-lines.ts";
import { withoutInjected } from "./injected.ts";
import { type Program, programsOf } from "./shell.ts";

/** `unknown` went on in the background, was broken off, or has no recorded result. `refused` never ran. */
export const OUTCOMES = ["worked", "failed", "unknown", "refused"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** A shell command and what its host said of it. */
export interface Run {
  command: string;
  /** The result's text, with whatever the host put around it. */
  output?: string;
  /** Where the host gives it apart from the text. */
  exit?: number;
  /** The tool's status, which some hosts leave successful after a command failed. */
  failed?: boolean;
  /** The host gives the output alone, so any failure is a hidden one. */
  hasNoStatus?: boolean;
}

export interface Judgement {
  outcome: Outcome;
  /** Of a failure, unless a pipe hid it. */
  exit?: number;
  /** The lines that say why it failed, or why a hook blocked it. */
  error?: string;
}

/** The output to give for a call whose host says in another way that it was declined or cancelled. */
export const DECLINED = "The user rejected it.";

const REFUSED =
  /^(?:Error: )?(?:<tool_use_error>|\[Operation Cancelled\]|The user (?:doesn't want|rejected|has specified a rule)|Permission (?:to use|for this|denied and could not)|Claude requested permissions|This (?:Bash )?command (?:requires approval|contains multiple)|(?:exec(?:_command)?|command) (?:failed[^\n]{0,200})?[Rr]ejected|(?:exec command )?rejected by|Exec denied|Approval required|Tool (?:execution|call)[^\n]{0,80} (?:denied|cancell?ed|blocked)|Command was cancelled by user before|User (?:cancell?ed|denied|did not allow))/;
const BLOCKED =
  /^(?:Error: )?(?:PreToolUse:\w+ hook[^:\n]*: (?:\[[^\n]*?\]: )?|(?:Command|Tool call) blocked by [^:\n]*hook: )/;
const UNFINISHED =
  /^(?:Command (?:is )?(?:running in|still running|moved to|was manually backgrounded|was cancelled)|Background (?:shell|command) started|aborted by user|Tool execution aborted|<command (?:started in|with shellId))|^(?:Exit code \d+\n)?\[Request interrupted|^(?:.*\n){0,3}(?:Process running with session ID|aborted by user)/;
const BROKEN_OFF =
  /User aborted the command|\[Request interrupted by user|<error>Command was aborted|is still running after/;

/** What hosts write before a command's output, and after it. The group is the exit code. */
const HEADS = [
  /^(?:Error: )?Exit code (-?\d+)(?:\n|$)/,
  /^(?:(?:Chunk ID|Wall time): .*\n)*(?:Process exited with code|Exit code:) (-?\d+)\n(?:(?:Wall time|Total output lines|Original token count): .*\n)*(?:Output:\n?)?/,
  /^(?:Command: [\s\S]*?\nDirectory: .*\n)?(?:Output|Stdout): (?:\(empty\))?/,
];
const TAILS = [
  /(?:^|\n)(?:Error: \(none\)\n)?Exit Code: (?:(-?\d+)|\(none\))(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*$/,
  /(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)+$/,
  /<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>$/,
  /\(Command exited with code (-?\d+)\)$/,
  /\[exit code: (-?\d+)\]$/,
];
const ADDED = /<(system-reminder|hook_context|(?:bash|shell)_metadata)>[\s\S]{0,20000}?<\/\1>|<\/?untrusted_context>/g;
const EDGE = 10_000;

/** Exit code 1 is an answer of these: nothing matched, or the two differ. */
const ANSWERS =
  /^(?:[efz]?grep|rg|ag|ack|findstr|diff|cmp|test|\[\[?|which|type|command -v|pgrep|pkill|pidof|lsof|git (?:-C \S+ )?(?:grep|diff|check-ignore|merge-base|config --get))(?: |$)/;
/** What these print is a file or a record, so an error in it is not theirs. */
const SHOWS =
  /^(?:cat|bat|head|tail|less|nl|sed|awk|cut|sort|[efz]?grep|rg|ag|jq|yq|diff|xxd|od|strings|Get-Content|journalctl|\S+ logs|\S+ capture-pane|gh \S+ (?:view|diff|list)|git (?:-C \S+ |--no-pager )*(?:diff|show|log|blame|grep|cat-file))(?: (?!.*(?:-i\b|(?<!\d)>))|$)/;
const FETCHES = /^gh /;
const LOOKS =
  /^(?:cd|echo|printf|ls|find|fd|tree|wc|du|pwd|sleep|true|export|set|git (?:-C \S+ )?(?:status|branch))(?: |$)/;
const SHELL = /^(?:-?(?:ba|z|da|k)?sh|\(eval\))$/;
const ALL_PASSED = /^\s*(?:0 fail|[#ℹ] fail 0|ok\s|PASS$|OK\b|--- PASS|test result: ok)|\b\d+ pass(?:ed|ing)\b/;
const TESTS = /test|spec|jest|mocha/;
const FEW_LINES = 25;
const INTERRUPT = 130;
const CLOSED_PIPE = 141;

/** The command's own output, and the exit code if the host wrote one beside it. */
export function unwrap(result: string): { text: string; exit?: number } {
  let text = withoutInjected(withoutPrivate(result).text).replace(ADDED, "").trim();
  let exit: string | undefined;
  for (const head of HEADS) {
    const found = head.exec(text.slice(0, EDGE));
    if (found) [text, exit] = [text.slice(found[0].length), exit ?? found[1]];
  }
  for (const tail of TAILS) {
    const found = tail.exec(text.slice(-EDGE / 20));
    if (found) [text, exit] = [text.slice(0, -found[0].length), exit ?? found[1]];
  }
  return { text, exit: exit === undefined ? undefined : Number(exit) };
}

/** A wrapper, as in `proxy git diff`, does not change what a program is. */
function is(kind: RegExp, { words }: Program): boolean {
  return kind.test(words.join(" ")) || (words[1] === "git" && kind.test(words.slice(1).join(" ")));
}

/** Whether a line is the shell's or one of these programs' own complaint. A search passes over what it may not read. */
function isOwn(programs: Program[], lines: string[]): (line: string) => boolean {
  // A wrapper, as in `command cat` or `uv run pytest`, leaves the complaint to the program that it starts.
  const names = new Set(programs.flatMap((program) => program.words.slice(0, is(SHOWS, program) ? 1 : 3)));
  const isMisuse = names.has("git") || lines.slice(1, 4).some((line) => /^usage:/i.test(line));
  return (line) => {
    if (line === lines[0] && /^(?:fatal|error):/.test(line)) return isMisuse;
    const name = COMPLAINT.exec(line)?.[1]?.replace(/^.*\//, "") ?? "";
    const isPassedOver = /^(?:find|grep|rg|du)$/.test(name) && /denied|not permitted|is a directory/i.test(line);
    return SHELL.test(name) || (names.has(name) && !isPassedOver);
  };
}

/** Decides from a command and its host's result whether it failed, and picks the lines that say why. */
export function judgeRun(run: Run): Judgement {
  if (run.output === undefined && run.exit === undefined && !run.failed) return { outcome: "unknown" };
  const { text, exit: written } = unwrap(run.output ?? "");
  const exit = run.exit ?? written;
  const opening = text.slice(0, EDGE / 10);
  if (exit === undefined && BLOCKED.test(opening))
    return { outcome: "refused", error: errorLines(linesOf(text.replace(BLOCKED, ""))) };
  if (exit === undefined && REFUSED.test(opening)) return { outcome: "refused" };
  if (exit === INTERRUPT || UNFINISHED.test(opening) || (exit !== 0 && BROKEN_OFF.test(run.output?.slice(-300) ?? "")))
    return { outcome: "unknown" };

  const programs = programsOf(run.command);
  const last = programs.at(-1);
  const isAnswer = exit === CLOSED_PIPE || (exit === 1 && last !== undefined && is(ANSWERS, last));
  const saysFailed = exit === undefined ? run.failed === true : exit !== 0 && !isAnswer;
  // Only the last program's exit code comes back, unless all are joined by `&&`. A wrapper may swallow it too.
  const mayHide = isAnswer || programs.some(({ joint }) => joint && joint !== "&&") || opening.startsWith("FAILED");
  if (!saysFailed && !mayHide && !run.hasNoStatus) return { outcome: "worked" };

  const lines = linesOf(text);
  const sources = programs.filter(({ joint }) => joint !== "|");
  // A client that fails has fetched no record, so the little that it prints is its own.
  const isTurnedAway = saysFailed && sources.length === 1 && is(FETCHES, sources[0]!) && lines.length <= FEW_LINES;
  const showsFile = !isTurnedAway && sources.some((program) => is(SHOWS, program));
  const onlyReads = sources.every((program) => [SHOWS, LOOKS, ANSWERS].some((kind) => is(kind, program)));
  const own = isOwn(programs, lines);
  if (!saysFailed && (onlyReads || !lines.some(isVerdict))) {
    // With `||` the agent expects an error, and has dealt with it.
    if (last?.joint === "||" && !isAnswer && is(LOOKS, last)) return { outcome: "worked" };
    const isReported = !onlyReads && !showsFile && lines.some((line) => ERROR.test(line));
    const hasPassed = lines.some((line) => ALL_PASSED.test(line));
    // Tests log the errors that they provoke, and the pipe may have cut off how the run ended.
    const mayBeLogged = lines.length > FEW_LINES && programs.some((program) => is(TESTS, program));
    if (!lines.some(own) && (!isReported || hasPassed || mayBeLogged)) {
      // In `build && grep`, either may have given the 1.
      const isDoubtful = isAnswer && !onlyReads && lines.length > 0 && programs.some(({ joint }) => joint === "&&");
      return { outcome: isDoubtful || (isReported && !hasPassed) ? "unknown" : "worked" };
    }
  }
  const isOwnOnly = onlyReads && (!saysFailed || lines.some(own));
  const error =
    isOwnOnly && (showsFile || !saysFailed) ? onlyLines(lines, own) : showsFile ? onlyLines(lines) : errorLines(lines);
  return { outcome: "failed", ...(saysFailed && exit !== undefined && { exit }), ...(error && { error }) };
}
