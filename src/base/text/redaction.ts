// `haima/client` redacts with this file, so it uses nothing of Node's.
import { commandSecrets } from "./command-secrets.ts";
import { type Found, labelledSecrets } from "./labelled-secrets.ts";
import { isPlaceholder, isStandIn } from "./secret-values.ts";

export const REDACTED = "[REDACTED]";

export interface Redaction {
  /** `password`, `key`, `token` or `private key`. */
  kind: string;
  /** In the text as stored, from 1. */
  line: number;
}

export interface Redacted {
  text: string;
  secrets: number;
  /** Present when there were any. */
  redactions?: Redaction[];
}

interface Rule {
  kind: string;
  /** A text without any of these is not searched. A rule that has none needs a long run of word characters. */
  signs?: string[];
  /** The secret is its first group. */
  pattern: RegExp;
  isHarmless(value: string): boolean;
}

/** The one that documentation copies from jwt.io, whose subject is 1234567890. */
const isSampleToken = (value: string): boolean => value.includes(".eyJzdWIiOiIxMjM0NTY3ODkw");

/** These cover what secretlint's rules do not. */
const RULES: Rule[] = [
  {
    kind: "private key",
    signs: ["-----BEGIN"],
    pattern:
      /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=:,\\.-]{0,16384}?-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n)+[\w+/=]{16,})*))/dg,
    isHarmless: (value) => !/[A-Za-z\d+/]{32}/.test(value),
  },
  {
    kind: "key",
    pattern:
      /(?<![\w-])((?:sk|rk)[-_](?=[\w-]{0,60}\d)[\w-]{20,}|(?:gh[pousr]|github_pat|hf|npm|haima)_(?=\w{0,60}\d)\w{30,}|glpat-[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|xox[abprs]-[\w-]{10,}|\d{8,10}:AA[\w-]{33})/dg,
    // Names such as `npm_config_python3_executable_path` are made of short words.
    isHarmless: (value) => isStandIn(value) || /^[a-z]+(?:[-_](?:[a-z]{1,14}\d{0,3}|\d{1,4})){3,}$/.test(value),
  },
  {
    kind: "token",
    signs: ["eyJ"],
    pattern: /(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})/dg,
    isHarmless: isSampleToken,
  },
  {
    kind: "password",
    signs: ["://"],
    pattern: /:\/\/[^\s/:@"'`]{0,100}:([^\s/@"'`]{1,200}(?:@[^\s/@"'`?#,;]{1,100}){0,3})@(?=[\w[])/dg,
    isHarmless: isPlaceholder,
  },
  {
    kind: "token",
    signs: ["Bearer", "Basic"],
    pattern: /\b(?:Bearer|(?<=[Aa]uthorization\W{1,4})Basic) +((?=[\w.~+/-]{0,60}[\d=])[\w.~+/=-]{16,})/dg,
    isHarmless: (value) => isStandIn(value) || value.endsWith("..."),
  },
  {
    kind: "token",
    signs: ["ookie"],
    pattern: /\b[Cc]ookie: [^\n]{0,500}?(?:sess|sid|SESS|SID|auth)\w{0,20}=((?=[\w%.-]{0,60}\d)[\w%.-]{20,})/dg,
    isHarmless: isStandIn,
  },
  {
    kind: "private key",
    signs: ["AGE-"],
    pattern: /\b(AGE-(?:SECRET-KEY|PLUGIN)(?:-[A-Z\d]{1,20})?-1[A-Z\d]{20,})/dg,
    isHarmless: isStandIn,
  },
];

const LONG_RUN = /[\w-]{15}/;

function secretsIn(text: string): Found[] {
  const found = [...labelledSecrets(text), ...commandSecrets(text)];
  const hasLongRun = LONG_RUN.test(text);
  for (const { kind, signs, pattern, isHarmless } of RULES) {
    if (!(signs?.some((sign) => text.includes(sign)) ?? hasLongRun)) continue;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start, end] = match.indices![1]!;
      if (!isHarmless(match[1]!)) found.push({ start, end, kind });
    }
  }
  return found;
}

const MOST_ECHOED = 20;

/** An error often repeats the password that its command was given. A plain word may stand there for itself. */
function withEchoes(text: string, found: Found[]): Found[] {
  const kinds = new Map(found.map(({ start, end, kind }) => [text.slice(start, end), kind]));
  const odd = [...kinds].filter(([value]) => /^(?=.*[a-z])(?=.*[\d!@#$%^&*])\S{6,200}$/i.test(value));
  const echoes: Found[] = [];
  for (const [value, kind] of odd.slice(0, MOST_ECHOED)) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      const end = start + value.length;
      if (!/\w/.test(`${text[start - 1] ?? ""}${text[end] ?? ""}`)) echoes.push({ start, end, kind });
    }
  }
  return found.concat(echoes);
}

/** What a client leaves in a secret's place, so that the store can still say what was removed and where. */
const REMOVED = /\[REDACTED:(password|key|token|private key)\]/g;

/** Finds more secrets than the patterns here do. */
export type Finder = (text: string) => Promise<Found[]>;

/** Commit hashes and UUIDs stay. `isOutgoing` text is on its way to a server. */
export async function redactWith(
  finder: Finder | undefined,
  given: string,
  isOutgoing: boolean = false,
): Promise<Redacted> {
  const removed: Found[] = [];
  let shortened = 0;
  const text = given.replace(REMOVED, (mark, kind: string, at: number) => {
    removed.push({ start: at - shortened, end: at - shortened + REDACTED.length, kind });
    shortened += mark.length - REDACTED.length;
    return REDACTED;
  });
  const found = withEchoes(text, secretsIn(text).concat((await finder?.(text)) ?? []))
    .filter(({ start }) => !text.startsWith(REDACTED, start))
    .concat(removed);
  if (found.length === 0) return { text, secrets: 0 };
  let clean = "";
  let copied = 0;
  let line = 1;
  const redactions: Redaction[] = [];
  for (const { start, end, kind } of found.sort((a, b) => a.start - b.start)) {
    if (start >= copied) {
      const kept = text.slice(copied, start);
      line += kept.split("\n").length - 1;
      clean += kept + (isOutgoing ? `[REDACTED:${kind}]` : REDACTED);
      redactions.push({ kind, line });
    }
    copied = Math.max(copied, end);
  }
  return { text: clean + text.slice(copied), secrets: redactions.length, redactions };
}

/** A name speaks only for the start of its value. */
const NAMED_LENGTH = 600;

/** Whether a value is a secret only when it is read with its name, as `hunter2` is in `password: hunter2`. */
export async function isSecretByName(name: string, value: string): Promise<boolean> {
  const start = value.slice(0, NAMED_LENGTH);
  const { secrets } = await redactWith(undefined, `${name}: ${start}`);
  return (
    secrets > 0 && secrets > (await redactWith(undefined, start)).secrets + (await redactWith(undefined, name)).secrets
  );
}

/** A field's name, or what a neighbour calls it: a fact's predicate names its object. */
export function nameOfField(holder: Record<string, unknown>, key: string): string {
  const name = key === "object" ? holder.predicate : key === "value" ? (holder.name ?? holder.key) : undefined;
  return typeof name === "string" ? name : key;
}
