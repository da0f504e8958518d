/** Stands wherever text was left out. */
export const CUT = "[…]";

const LONGEST_COMMAND = 2_000;
/** A longer text that `echo` sends to a file is that file, and no longer part of a command. */
const LONGEST_ECHO = 160;

const HEREDOC = /(?<!<)<<(?!<)-?[ \t]*\\?(['"]?)([A-Za-z_][\w.-]*)\1/;
const QUOTED = /'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\[\s\S]|(?<!\S)#.*/g;
const TO_FILE = /(?<![\d&<>=-])>>?\s*(?!&|\/dev\/)\S|\b(?:tee|sponge|dd|Set-Content|Add-Content|Out-File)\b/i;
const PATCHES = /\b(?:apply_?patch|patch|git\s+(?:apply|am))\b/;
const WRITES_FILE = /\b(?:write_text|write_bytes|writeFile(?:Sync)?|(?<!std(?:out|err)\.)write(?:lines)?)\(/;
const ECHOED =
  /\b((?:echo|printf|Set-Content|Add-Content)\b(?:[^'"\n|;&]|'[^']*'|"(?:[^"\\]|\\[\s\S])*")*)(\|\s*(?:sudo )?tee\b)?/g;
/** What may stand before the program that does the work. */
const PREFIX =
  /^(?:\w+=\S*|sudo|env|time|nice|nohup|exec|xargs|timeout|if|then|else|elif|do|while|until|!|-\S*|\d+[smh]?)$/;

/** A command's lines, with each heredoc's body replaced by what `rewrite` makes of it. */
function withHeredocs(command: string, rewrite: (opening: string, body: string[], end: string[]) => string[]): string {
  if (!command.includes("<<")) return command;
  const lines = command.split("\n");
  const kept: string[][] = [];
  for (let at = 0; at < lines.length; at++) {
    const opening = lines[at]!;
    const word = HEREDOC.exec(opening)?.[2];
    kept.push([opening]);
    if (!word || at + 1 === lines.length) continue;
    const from = ++at;
    while (at < lines.length && lines[at]!.trim() !== word) at++;
    kept.push(rewrite(opening, lines.slice(from, at), lines.slice(at, at + 1)));
  }
  return kept.flat().join("\n");
}

export const withoutHeredocs = (command: string): string => withHeredocs(command, () => []);

function isFile(opening: string, body: string[]): boolean {
  // `-m "$(cat <<EOF` is how agents pass a message of several lines.
  if (/\$\(\s*cat\s*<</.test(opening)) return false;
  return TO_FILE.test(opening) || PATCHES.test(opening) || body.some((line) => WRITES_FILE.test(line));
}

function withoutEchoedFile(whole: string, echo: string, tee: string | undefined): string {
  if (!tee && !TO_FILE.test(echo.replace(QUOTED, "_"))) return whole;
  return whole.replace(QUOTED, (text) =>
    text.length > LONGEST_ECHO || /(?:\n|\\n)\s*[^\s'"]/.test(text) ? `${text[0]}${CUT}${text[0]}` : text,
  );
}

/** Cut between words, since half of a secret would not be recognised as one. */
export function cutAt(text: string, length: number): string {
  if (text.length <= length) return text;
  let end = length;
  while (end > 0 && /[!-~]/.test(text[end - 1]!)) end--;
  return `${text.slice(0, end).trimEnd()} ${CUT}`.trimStart();
}

/** A command as it is stored: without the content of files that it writes, and of a bounded length. */
export function withoutFileContent(command: string): string {
  const bare = withHeredocs(command.trim(), (opening, body, end) => [...(isFile(opening, body) ? [CUT] : body), ...end])
    .replace(/^\*\*\* Begin Patch\n[\s\S]*/m, CUT)
    .replace(/@(['"])\r?\n[\s\S]*?(?:\n\1@|$)/g, (text) => (TO_FILE.test(command) ? CUT : text));
  // Nothing but a file is this long, so only the words before its first quotation are kept.
  if (bare.length > 20 * LONGEST_COMMAND) return cutAt(bare, Math.min(bare.search(/['"\n]/) >>> 0, LONGEST_ECHO));
  return cutAt(bare.replace(ECHOED, withoutEchoedFile), LONGEST_COMMAND);
}

export interface Program {
  /** Its name without a folder, and then its arguments. Each quotation is `_`. */
  words: string[];
  /** What joins it to the program before it: `|`, `&&`, `||` or `;`. Empty for the first. */
  joint: string;
}

/** The programs that a command line starts, as far as can be told without a shell. */
export function programsOf(command: string): Program[] {
  const parts = withoutHeredocs(command)
    .slice(0, 4 * LONGEST_COMMAND)
    .replace(QUOTED, (text) => (text[0] === "#" || text === "\\\n" ? " " : "_"))
    .split(/(&&|\|\||\||;|\n)\s*/);
  const programs: Program[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const words = parts[at]!.split(/[\s(){}]+/).filter(Boolean);
    const [name, ...rest] = words.slice(words.findIndex((word) => !PREFIX.test(word)) >>> 0);
    if (!name || /^(?:for|done|fi|esac)$/.test(name)) continue;
    const joint = programs.length === 0 ? "" : parts[at - 1]!.replace("\n", ";");
    programs.push({ words: [name.replace(/^.*[\\/]|\.exe$/g, ""), ...rest], joint });
  }
  return programs;
}
