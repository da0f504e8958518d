import type { Found } from "./labelled-secrets.ts";
import { isPlaceholder } from "./secret-values.ts";

interface Word {
  start: number;
  text: string;
}

/** How some programs take a password. The same flag is a port or a profile to others. */
interface Usage {
  programs: string;
  /** The password is the word after one that matches. */
  after?: RegExp;
  /** The password is inside a word, after this match. */
  within?: RegExp;
  /** The password is the last of at least this many operands. */
  lastOf?: number;
  /** It applies only where a word matches. */
  needs?: RegExp;
  /** With `after`, what stands before the password in that word, such as a user's name. */
  skips?: RegExp;
  /** What ends the password inside its word. */
  until?: string;
  /** How many words are its own, when another command follows them. */
  words?: number;
}

const USAGES: Usage[] = [
  { programs: String.raw`(?:mysql|mariadb)[\w-]*|7z[azr]?|(?:un)?rar`, within: /^-h?p(?=.)/ },
  {
    programs: "sqlcmd|osql|[it]sql|bcp|sqsh|mssql-cli|(?:un)?zip|mosquitto_[ps]ub|ipmitool",
    after: /^-P$/,
    within: /^-P(?=.)/,
  },
  {
    programs: "mongo(?:sh|dump|restore|export|import|stat|top|files)?|cqlsh|cypher-shell|rdesktop|twine",
    after: /^-p$/,
  },
  { programs: "sshpass", after: /^-p$/, within: /^-p(?=.)/, words: 2 },
  { programs: "(?:docker|podman|buildah|skopeo|oras|registry|az|acr|oc|cf) login", after: /^-p$/ },
  { programs: "(?:redis|valkey|keydb)-(?:cli|benchmark)", after: /^(?:-a|AUTH)$/ },
  { programs: "ldap(?:search|add|modify|delete|passwd|whoami|compare|modrdn)", after: /^-w$/, within: /^-w(?=.)/ },
  { programs: "ldappasswd|slappasswd", after: /^-[as]$/ },
  { programs: "keytool|jarsigner", after: /^-(?:(?:src|dest)?(?:store|key)pass|new)$/ },
  { programs: "openssl|apksigner", after: /^-[-\w]*pass(?:in|out|word)?$/, skips: /^pass:/ },
  { programs: "openssl", after: /^-[kK]$/ },
  { programs: "ssh-keygen", after: /^-[NP]$/ },
  { programs: "plink|pscp|putty", after: /^-pw$/ },
  { programs: "security", after: /^-[wpP]$/, needs: /^(?:add-\w+-password|(?:un|create-)(?:lock-)?keychain|import)$/ },
  { programs: "curl", after: /^(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user)$/, skips: /^[^:]*:/ },
  { programs: "curl", within: /^(?:-u|--(?:proxy-)?user=)[^:]+:/ },
  { programs: "https?|xh", after: /^(?:-a|--auth)$/, skips: /^[^:]*:/ },
  { programs: "lftp", after: /^-u$/, skips: /^[^,]*,/ },
  { programs: String.raw`smb\w+|rpcclient|winexe|net (?:rpc|ads)`, after: /^(?:-U|--user)$/, skips: /^[^%]*%/ },
  { programs: String.raw`smb\w+|rpcclient|winexe|net (?:rpc|ads)`, within: /^(?:-U|--user=)[^%]+%/ },
  { programs: "[xw]freerdp3?|cmdkey", within: /^\/(?:p|pass):/ },
  { programs: "net use", after: /^\/user:/i },
  { programs: "net user", lastOf: 2, needs: /^\/add$/i },
  { programs: "sqlplus|(?:exp|imp)dp|sqlldr", within: /^\w+\/(?![\w./-]*\.sql$)/, until: "@" },
  { programs: "htpasswd", lastOf: 2, needs: /^-[a-zA-Z]*b[a-zA-Z]*$/ },
  { programs: "wpa_passphrase|rabbitmqctl (?:add_user|change_password)", lastOf: 2 },
  { programs: "ConvertTo-SecureString", lastOf: 1, needs: /^-AsPlainText$/i },
  { programs: "config(?:ure)? set|git config", after: /(?:secret\w*|token|password|_auth|api[-_]?key)$/i },
  { programs: "(?:vault|bao) login", within: /^(?!-)(?:token=|(?=[^=]+$))(?=.*\d)/, words: 3 },
  { programs: "create secret", within: /^--from-literal=(?!user(?:name)?=)[^=]+=/ },
  { programs: "gh secret set", after: /^(?:-b|--body)$/ },
];

const PROGRAM = new RegExp(
  String.raw`(?<![\w.-]|--name[ =])(${USAGES.map(({ programs }) => programs).join("|")})(?:\.exe)?["']?(?=[ \t]+\S)`,
  "gi",
);
/** Each of those uses has an option, a slash or a subcommand. Prose seldom does, and so skips the search. */
const SIGN = / [-/]|\w\/|_(?:user|pass)| AUTH |config(?:ure)? set |git config |(?:vault|bao) login /;
const NAMES = USAGES.map(({ programs }) => new RegExp(`^(?:${programs})$`, "i"));
const WORD = /(?:[ \t]|[\\`]\r?\n){1,200}((?:"(?:\\.|[^"\\\n]){0,2000}"|'[^'\n]{0,2000}'|\\.|[^\s;|&"'`\\]){1,400})/y;
const MOST_WORDS = 60;

/** What follows such a flag in talk about it, and Docker's ports. */
const NO_PASSWORD =
  /^-|^\/\w+$|^(?:flag|option|switch|argument|parameter|with|when|takes|instead)s?\W?$|^[\d.]+(?::\d+)+$/i;
const READS_PASSWORD = String.raw`sudo (?:-\w+ ){0,3}(?:-[a-zA-Z]*S|--stdin)|su |kinit|chpasswd|passwd |smbpasswd|cryptsetup |[^\n|;&]{0,200}?--(?:pass(?:word|phrase)-(?:stdin|fd)|with-token)`;
const GIVEN = String.raw`("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s|;&"']{1,200})`;
const PIPED = new RegExp(
  String.raw`\b(?:echo(?: -[neE]+)?|printf(?: ["']?%s(?:\\n)?["']?)?) +${GIVEN} *\| *(?:sudo (?=\w))?(?:${READS_PASSWORD})|\bsudo -\w*S[^\n|;&]{0,200}?<<< *${GIVEN}`,
  "dg",
);
const COOKIES = /\bcurl [^\n|]{0,400}?(?<= )(?:-b|--cookie)[ =]("[^"\n]{1,4000}"|'[^'\n]{1,4000}'|\S{1,4000})/dg;
const COOKIE = /(?<=^|["' ;])[\w.-]{0,40}?(?:sess|sid|auth|token|jwt|login)[\w.-]{0,40}=([^\s;"']{8,})/dgi;

function wordsFrom(text: string, from: number): Word[] {
  const words: Word[] = [];
  WORD.lastIndex = from;
  for (let word = WORD.exec(text); word && words.length < MOST_WORDS; word = WORD.exec(text))
    words.push({ start: WORD.lastIndex - word[1]!.length, text: word[1]! });
  return words;
}

function unquoted({ start, text }: Word): Word {
  const quote = /^(\\?["']).*\1$/.exec(text)?.[1]?.length ?? 0;
  return { start: start + quote, text: text.slice(quote, text.length - quote) };
}

function rest(word: Word, head: RegExp): Word[] {
  const { start, text } = unquoted(word);
  const length = head.exec(text)?.[0].length;
  return length === undefined ? [] : [{ start: start + length, text: text.slice(length) }];
}

function passwordsOf({ after, within, lastOf, needs, skips = /^/, until }: Usage, words: Word[]): Word[] {
  if (needs && !words.some(({ text }) => needs.test(text))) return [];
  if (lastOf)
    return words
      .filter(({ text }) => !/^-|^\/\w+$|^\d?>/.test(text))
      .slice(lastOf - 1)
      .slice(-1);
  return words
    .flatMap((word, at) =>
      after?.test(words[at - 1]?.text ?? "") ? rest(word, skips) : within ? rest(word, within) : [],
    )
    .map(({ start, text }) => ({ start, text: until ? text.split(until)[0]! : text }));
}

/** Passwords that are known by their place in a command. */
export function commandSecrets(text: string): Found[] {
  const given: Word[] = [];
  for (const match of SIGN.test(text) ? text.matchAll(PROGRAM) : []) {
    const words = wordsFrom(text, match.index + match[0].length);
    for (const [at, usage] of USAGES.entries())
      if (NAMES[at]!.test(match[1]!)) given.push(...passwordsOf(usage, words.slice(0, usage.words)));
  }
  for (const match of /\||<<</.test(text) ? text.matchAll(PIPED) : []) {
    const [start, end] = match.indices![1] ?? match.indices![2]!;
    given.push(...rest({ start, text: text.slice(start, end) }, match[0].includes("chpasswd") ? /^[^:]*:/ : /^/));
  }
  const found = given
    .map(unquoted)
    .filter(({ text: value }) => value.length >= 4 && !NO_PASSWORD.test(value) && !isPlaceholder(value))
    .map(({ start, text: value }): Found => ({ start, end: start + value.length, kind: "password" }));
  for (const jar of text.includes("curl ") ? text.matchAll(COOKIES) : []) {
    for (const cookie of jar[1]!.matchAll(COOKIE)) {
      const start = jar.indices![1]![0] + cookie.indices![1]![0];
      if (!isPlaceholder(cookie[1]!)) found.push({ start, end: start + cookie[1]!.length, kind: "token" });
    }
  }
  return found;
}
