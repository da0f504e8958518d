import { oneLine } from "../../base/text/inert.ts";
import { withoutHeredocs } from "../../outside/sources/shell.ts";

/** One program of a command line, with its arguments as they were typed. */
export interface Part {
  /** Its name without a folder. */
  program: string;
  /** All its words, with what stands before its name, and without redirections. */
  words: string[];
  /** Its name and its arguments alone, on one line. */
  call: string;
  isPiped: boolean;
  /** It ends in `2>&1`. */
  joinsStreams: boolean;
  writesFile: boolean;
}

const TOKEN =
  /(?<joint>&&|\|\||[|;\n])|(?<!\S)#.*|(?<redirection>(?:\d|&)?>>?(?:&\d| ?[^\s|;&]+)|<<-? ?\S+)|(?:"(?:[^"\\]|\\[\s\S])*(?:"|(?=\n;$))|\$'(?:[^'\\]|\\[\s\S])*(?:'|(?=\n;$))|'[^']*(?:'|(?=\n;$))|\$\([^()]*\)|\\.|[^\s|;&'"\\>()])+/g;
const PREFIX = /^(?:\w+=.*|sudo|env|time|timeout|nice|nohup|exec|if|then|else|do|!|\{|-\S*|\d+[smh]?)$/s;
const MOST_PARTS = 30;
const LONGEST_COMMAND = 4_000;

export function partsOf(command: string): Part[] {
  const parts: Part[] = [];
  let [words, isPiped, writesFile, joinsStreams] = [[] as string[], false, false, false];
  for (const { 0: word, groups } of `${withoutHeredocs(command).slice(0, LONGEST_COMMAND)}\n;`
    .replaceAll("\\\n", " ")
    .matchAll(TOKEN)) {
    if (word === "2>&1") joinsStreams = true;
    else if (groups!.redirection) writesFile ||= /^>>? ?(?!&|\/dev\/|\/tmp\/|\$)[^ >]/.test(word);
    else if (!groups!.joint) words.push(word);
    else if (words.length > 0) {
      const [name = "", ...rest] = words.slice(words.findIndex((one) => !PREFIX.test(one)) >>> 0);
      const program = name.replace(/^.*[\\/]|\.exe$|["']/g, "");
      if (!/^(?:#|(?:for|done|fi|esac|\})$)/.test(words[0]!))
        parts.push({ program, words, call: oneLine([program, ...rest].join(" ")), isPiped, joinsStreams, writesFile });
      [words, isPiped, writesFile, joinsStreams] = [[], word === "|", false, false];
    }
  }
  return parts.slice(0, MOST_PARTS);
}

/** A tool that shortens output or picks an environment may stand before the real one. */
const WRAPPED = "^(?:(?!xargs)(?:[a-z-]+ ){1,2}(?=(?:git|gh|ls|grep|find|cat|sed|diff|wc) ))?";
const GIT = String.raw`git (?:-[Cc] \S+ |--no-pager )*`;

const QUERY = String.raw`(?:\S+ ){1,2}(?:view|list|ls|show|status|logs?|help|info|version|ps|tasks|describe|where|why|doc|doctor|capture-pane|list-\w+)(?: |$)`;
const QUERIES = new RegExp(`^(?!(?:\\S+ )?(?:git|ls) )${QUERY}`);
const LOOKS = new RegExp(
  `${WRAPPED}(?:(?:cat|bat|head|tail|less|nl|sed|awk|cut|tr|sort|uniq|[efz]?grep|rg|ag|jq|yq|diff|xxd|od|ls|ll|dir|find|fd|tree|wc|du|df|stat|file|pwd|echo|printf|sleep|wait|true|date|which|type|command|test|\\[+|ps|pgrep|lsof|printenv|man|whoami|tee|xargs(?! .*\\b(?:kill|rm)\\b)|column|basename|dirname|realpath|readlink|Get-\\w+|Select-\\w+)(?: |$)|${GIT}(?:status|diff|log|show|blame|grep|ls-\\w+|rev-\\w+|merge-base|cat-file|check-ignore|reflog|fsck|count-objects|remote(?: -v$|$| get-url)|config (?:.* )?(?:--get\\S*|--list|-l)|config (?:--\\w+ )?\\S+$|branch(?: -[arv]+| --\\w+-\\w+)*(?:$| --list))|${QUERY}|.* (?:--help|--version|-h$))`,
);
const EDITS = new RegExp(
  `${WRAPPED}(?:(?:sed|perl) (?:.* )?-\\w*i|apply_?patch|patch |${GIT}(?:apply|stash|restore|checkout (?:\\S+ )?-- )|(?:python3?|node|ruby|bun) -$)`,
);
const SETS_UP =
  /^(?:cd|pushd|export|unset|source|\.|nvm use|(?:conda|pyenv|micromamba) (?:activate|shell)|ulimit)(?: |$)|^$/;
const KEEPS_BOOKS = new RegExp(`${WRAPPED}(?:${GIT}(?:add|commit|push)|set |mktemp)`);
const INLINE_SCRIPT = /^(?:node|bun|deno|python3?|ruby|perl) (?:--?\S+ (?:\/\S+ )?){0,4}-[cep] /;
const FIXES = /(?:^|[ :_-])(?:fix|fmt|format|write|gofmt|black|prettier)(?:$|[ :_-])/;
const ONLY_CHECKS = /(?:^|[ :_-])(?:check|dry-run|l)(?:$| )/;

export const looks = (part: Part): boolean => LOOKS.test(part.call) && !edits(part);
/** It looks, but through a tool that can be asked in a wrong way. */
export const queries = ({ call }: Part): boolean => QUERIES.test(call);
export const edits = ({ call, writesFile, program }: Part): boolean =>
  EDITS.test(call) || (writesFile && /^(?:cat|echo|printf|jq|sed|awk|head|tail)$/.test(program));
/** It changes the folder or the environment in which the rest of its line runs. */
export const setsUp = ({ call }: Part): boolean => SETS_UP.test(call);
/** It saves work, and so happens between a failure and its retry whatever the remedy was. */
export const keepsBooks = ({ call }: Part): boolean => KEEPS_BOOKS.test(call);
/** It runs a few lines of code that were written for the moment. */
export const isScript = ({ call }: Part): boolean => INLINE_SCRIPT.test(call);
/** It is a formatter, or a linter that mends what it finds. */
export function fixes({ call }: Part): boolean {
  const bare = withoutOperands(call);
  return (
    FIXES.test(bare) && !/^(?:git|gh|docker) /.test(bare) && (/--(?:write|fix)\b/.test(bare) || !ONLY_CHECKS.test(bare))
  );
}

const withoutOperands = (call: string): string => call.replace(/ (?:"[^"]*"|'[^']*'|\S*[/.]\S*)/g, "");

export const PURPOSES = ["build", "test", "lint", "typecheck"] as const;
export type Purpose = (typeof PURPOSES)[number];

const naming = (names: string): RegExp => new RegExp(`^(?:[^ ]+ ){0,4}?(?:${names})(?:[:_-][\\w:-]+)?(?: |$)`);
const CHECKS: [Purpose, RegExp][] = [
  ["typecheck", naming("type-?check|check[:-]types|(?:vue-)?tsc|mypy|pyright|cargo check")],
  ["lint", naming("\\w*lint|golangci|ruff check|flake8|clippy|vet|rubocop|biome (?:check|ci)|shellcheck|phpstan")],
  ["test", naming("tests?|pytest|vitest|jest|mocha|rspec|phpunit|ctest|nextest|unittest|tox")],
  ["build", naming("build|compile|assemble|xcodebuild|msbuild|mvnw? package|make$")],
];

/** What a program checks of the code, if that is its job. */
export function purposeOf(part: Part): Purpose | undefined {
  if (looks(part) || edits(part) || /^(?:git|gh|cd|rm|mkdir|cp|mv|touch|chmod|kill|curl)$/.test(part.program))
    return undefined;
  const bare = withoutOperands(part.call);
  return / (?:install|add|remove|i|git|gh|rm) /.test(bare)
    ? undefined
    : CHECKS.find(([, names]) => names.test(bare))?.[0];
}

/** The words after its subcommands that are no flags. */
export function operandsOf(part: Part): string[] {
  const words = part.words.slice(part.words.findIndex((word) => !PREFIX.test(word)) + headOf(part).length);
  return words.filter((word) => !isFlag(word) && word.length > 2).map(unquoted);
}

/** Its program and the subcommands that follow, such as `gh pr edit`. */
export function headOf({ call }: Part): string[] {
  const [program = "", ...rest] = call.replace(/^git (?:-[Cc] \S+ |--no-pager )+/, "git ").split(" ");
  const end = rest.findIndex((word) => !/^[a-z][a-z:_-]*$/i.test(word)) >>> 0;
  return [program, ...rest.slice(0, Math.min(end, 3))];
}

export const isFlag = (word: string): boolean => /^-|^\w+=/.test(word);
export const unquoted = (word: string): string => word.replace(/^["']|["']$/g, "");

const weightOf = (word: string): number => (word.startsWith("-") ? 0.5 : 1);

/** From 0 to 1: how much of their words two programs share. A message in quotes is often reworded, and does not count. */
export function likeness(a: Part, b: Part, between: RegExp = /[ =]+/): number {
  const [ours, theirs] = [a, b].map(({ call }) => new Set(call.replace(/"[^"]{30,}"|'[^']{30,}'/g, "").split(between)));
  const sum = (words: string[]): number => words.reduce((total, word) => total + weightOf(word), 0);
  return (2 * sum([...ours!].filter((word) => theirs!.has(word)))) / (sum([...ours!]) + sum([...theirs!]));
}

const BYPASS =
  /^(?:--no-verify(?:-\w+)?|--force(?:-with-lease\S*)?|--no-gpg-sign|--insecure|--no-check-certificate|--legacy-peer-deps|--break-system-packages|--ignore-(?:scripts|engines|platform-reqs)|--skip-[\w-]+|--admin|--allow-dirty|--discard-changes|--accept-data-loss|--force-reset|--passWithNoTests|-D\w*skip\w*(?:=true)?|(?:HUSKY|LEFTHOOK|NODE_TLS_REJECT_UNAUTHORIZED)=0|(?:\w+_)?SKIP\w*=.+|core\.hooksPath=.*|(?:http\.sslVerify|commit\.gpgsign)=false)$/i;
const BYPASS_IN_PLACE =
  /^(?:\S+ )?(?:git (?:.* )?(?:commit (?:.* )?-n|(?:push|add|checkout|switch|tag|worktree remove) (?:.* )?-f|clean (?:.* )?-[dxq]*f[dxq]*|push .*\+\S+|reset (?:.* )?--hard|stash (?:drop|clear)|branch -D)|curl (?:.* )?-k)$/;

/** Whether this word of a program switches a check off, or gets past one by throwing work away. */
export function isBypass({ call }: Part, word: string): boolean {
  const at = `${call} `.indexOf(` ${word} `);
  return BYPASS.test(word) || (at >= 0 && BYPASS_IN_PLACE.test(call.slice(0, at + 1 + word.length)));
}

const LONGEST_QUOTATION = 60;
const MOST_FILES = 2;

const CONTEXT = 20;

/** A long quotation is cut to its start, or to the place where it departs from its like in the failed program. */
function excerptOf(inner: string, failed?: Part): string {
  const text = oneLine(inner);
  const shared = (failed?.words ?? []).map((word) => {
    const other = oneLine(word.replace(/^[^"']*["']|["']$/g, ""));
    return other === text ? 0 : text.split("").findIndex((letter, at) => letter !== other[at]);
  });
  const from = text.lastIndexOf(" ", Math.max(0, ...shared) - CONTEXT) + 1;
  if (from > 0) return `…${text.slice(from, from + LONGEST_QUOTATION + CONTEXT)}…`;
  return `${/^\$\(|\n/.test(inner) ? "" : text.slice(0, LONGEST_QUOTATION)}…`;
}

/** Programs as a reader needs them: without long messages, and with few of a list of files. A remedy names what it replaces. */
export function shown(parts: Part[], failed?: Part): string {
  const each = parts.map(({ words, isPiped, joinsStreams }, at) => {
    let files = 0;
    const kept = words.flatMap((word) => {
      files = /^[^-"'].*[/.]/.test(word) ? files + 1 : 0;
      if (files > MOST_FILES) return files === MOST_FILES + 1 ? "…" : [];
      return word.replace(/(["'])(.*)\1/s, (whole, quote, inner) =>
        inner.length > LONGEST_QUOTATION || inner.includes("\n")
          ? `${quote}${excerptOf(inner, failed)}${quote}`
          : whole,
      );
    });
    const joint = at === 0 ? "" : isPiped && !setsUp(parts[at - 1]!) ? " | " : " && ";
    return `${joint}${kept.join(" ")}${failed && joinsStreams ? " 2>&1" : ""}`;
  });
  return oneLine(each.join(""));
}
