import { plain } from "../../base/text/cues.ts";
import { fencedLines } from "../../base/text/fences.ts";
import { sentencesOf } from "../../base/text/sentences.ts";
import { REPORTED } from "./cues.ts";

const PASTED = /```.*?(?:```|$)|<([a-z][\w-]*)(?:\s[^<>]{0,200})?>[\s\S]*?<\/\1>|^[ \t]*>.*$/gim;
/** Where a program's output starts, which may be in the middle of a typed line. */
const OUTPUT = new RegExp(
  [
    String.raw`Traceback \(most|Exception in thread|\bUncaught\b|\b(?:[A-Z]\w{0,40})?(?:Error|Exception|Warning)(?: \[\w+\])?: |^\s*(?:エラー|警告|错误|錯誤|오류): `,
    String.raw`\b(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|ERR!)[\]: ]|\b\d\d:\d\d:\d\d\b|\bnpm (?:notice|warn|error)\b`,
    String.raw`^\s*(?:error|warning|fatal|hint|note|help|panic)(?:\[\w+\]| \w{0,4}\d{2,5})?: |^\s*at \S+.{0,200}:\d+|^\s*File ".*", line \d`,
    String.raw`^\s*\d+:\d+\s+(?:error|warning)\b|^\s*\S+\.\w{1,6}[:(]\d+[:,]\d+|^\s*(?:[❯➜$✓✗×✖⚠⎯│┌└]|PS [A-Z]:\\|\S+@\S+.{0,60}[%$#] )`,
    String.raw`^\s*(?:@@ .* @@|diff --git|\d+ \|)|^\s*[{[]\s*(?:["'{]|$)`,
  ].join("|"),
);
/** Lines that a compiler, a linter or a program's source has, without a mark at their start. */
const MACHINE_LINE =
  /\b(?:ts|eslint|pylint|ruff|biome|mypy|pylance|clippy) ?\([\w@/ -]+\)|\b(?:TS|CS|[EWF])\d{3,5}\b|@[\w-]+\/[\w-]*no-[\w-]+|[{}]\s*$|[=()[\]].*;\s*$|^\s*[\w-]+: [^:]{1,40};\s*$|^\s*(?:\/\/|\/\*|import .* from |from \S+ import |def \w+\(|\|.*\|$)/i;
const TYPED_CJK = /^[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]{2}[^:：]*$/u;
const QUOTED = /"[^"]*"|“[^”]*”|「[^」]*」|『[^』]*』|`[^`]*`/g;
// A request is often run on to the statement before it, and a preference to its reason.
const RUN_ON =
  /, (?:(?:so|and|but) )?(?=(?:can|could|would) you |how (?:can|do|should) |what(?:'s| is| are| should) |I prefer )/;
// It opens with a condition or a scope, without which the rest would say something else.
const FRAMED = /^(?:if|maybe|suppose|when|in|for|on|across)\b/i;
// Beyond this a message is mostly pasted material, and only its ends are the speaker's.
const LONGEST_TYPED = 4_000;
const LONGEST_READ = 30_000;
const LONGEST_LINE = 2_000;

/** Output that nobody fenced runs to the next blank line, or to where the speaker goes on in another script. */
function withoutOutput(text: string): string {
  let isOutput = false;
  const lines = text.split(/\r?\n/).map((whole) => {
    const line = whole.slice(0, LONGEST_LINE);
    if (!line.trim() || TYPED_CJK.test(line)) isOutput = false;
    const start = line.search(OUTPUT);
    if (isOutput || (start < 0 && MACHINE_LINE.test(line.replace(QUOTED, "“”")))) return "";
    isOutput = start >= 0;
    return isOutput ? line.slice(0, start) : whole;
  });
  return lines.join("\n").replace(/\n\s*\n/g, "\n\n");
}

/** A message without the code, logs, quotations and tagged blocks that were pasted into it. */
export function ownWords(message: string): string {
  const ends = LONGEST_TYPED / 2;
  // People open a fence in the middle of the line that they were typing.
  const fenced = message.slice(0, LONGEST_READ).replace(/(?<=[^\s`] ?)(?=```\w*\r?\n)/g, "\n");
  const prose = [...fencedLines(fenced, "message")].map(({ line, block }) => (block ? "\n" : line));
  const whole = withoutOutput(prose.join("").replace(PASTED, "\n"));
  if (whole.length <= LONGEST_TYPED) return whole;
  const [opening, closing] = [whole.slice(0, ends), whole.slice(-ends)].map(sentencesOf);
  return [...opening!.slice(0, -1), ...(message.length > LONGEST_READ ? [] : closing!.slice(1))].join("\n");
}

/** Folded, and without what it only quotes or the files that it mentions. */
export function unquoted(sentence: string): string {
  return plain(sentence.replace(QUOTED, "“”").replace(/(?<!\w)[@#][\w.:/-]*[./][\w-]+/g, "“”"));
}

/** What the speaker says for themself, a sentence a line, up to where someone else's words begin. */
export function spokenWords(message: string): string {
  const sentences = sentencesOf(ownWords(message)).flatMap((sentence) =>
    FRAMED.test(sentence) ? sentence : sentence.split(RUN_ON),
  );
  const reported = sentences.findIndex((sentence) => REPORTED.test(unquoted(sentence)));
  return sentences.slice(0, reported < 0 ? undefined : reported).join("\n");
}
