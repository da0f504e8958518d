/** Whether what follows a word such as "password" is a secret, or only code, a placeholder or talk about secrets. */

/** A person chooses a `password`, and a machine makes a `key`. A `hint` is a word such as "pass" that may mean either. */
export type LabelKind = "password" | "key" | "token" | "hint";

export interface Candidate {
  kind: LabelKind;
  value: string;
  /**
   * `set`: a string in code, or a variable of the shell. `field`: alone after a colon, or in a column of passwords.
   * `said`: the end of a clause that names it. `code`: where a name or a type could stand. `prose`: anywhere else.
   */
  place: "set" | "field" | "said" | "code" | "prose";
  /** It is quoted, after `=` or a colon. */
  isAssigned?: boolean;
}

const STAND_IN = /x{4}|\*{3}|[•●]{3}|\.{3}|…|your|example|placeholder|redacted|你的|您的|あなたの/i;
const MADE_UP =
  /(?:^|[\W_])(?:dummy|fake|mock|sample|invalid|wrong|foo|bar|todo|here|xxx|insert|replace|change[-_]?(?:me|this|it))(?:[\W_]|$)|^(?:[a-z]+[-_])*(?:abcdef|0?1234567890)\w*$|^([a-z])\1+$|^0x[\da-f]{1,8}$/i;
const REFERENCE =
  /^(?:\$(?:[{(]|[A-Za-z_]+\d?$|[A-Z_\d]+$|\w+(?:->|[.[:]))|[<{[(%\\]|[#@&*!:]{1,2}[{(]|[@&*!:]{1,2}[A-Za-z_.]+$|[.~]{0,2}\/|[A-Za-z]:\\|[a-z]+:\/\/)|\$\{|\{\{/;
const EXPRESSION =
  /^[!&*]*[A-Za-z_$][\w$]*(?:[?!]?\.[A-Za-z_$#][\w$]*)*(?:[([<]|::|->|!$(?<=\..+))|^[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$][A-Za-z_$]+\d?)+$/;
/** A password that meets a rule of capitals, signs and digits, and so looks like a member of a class. */
const DOTTED_WORDS = /^(?:[A-Z][a-z]+\.)+[A-Za-z][a-z]+\d$/;
/** Terms of the trade and measures, whose digits make no word a password. */
const TECHNICAL =
  /(?:base|sha|md|aes|rsa|utf|u?int|float|argon|pbkdf|ed|curve|oauth|crc|[hre]s|pkcs|varchar|bytes)[-_]?(?:1|2|3|4|5|8|12|16|32|58|64|128|224|255|256|384|512|1024|2048|4096|25519)(?!\d)|x\.?509|\$2[aby]\b|\b[ui](?:8|16|32|64)\b|(?<![a-z\d])v\d(?!\d)|2fa|^\d+(?:[-~–]\d+)?\+?-?(?:bits?|bytes?|char(?:acter)?s?|digits?|letters?|words?|days?|hours?|min(?:ute)?s?)\b/gi;
const SECRET_WORD = /pass(?:word|wd|phrase)?|pwd|secret|token|key|credential/i;
/** What is said of a password, or stands where one would. */
const DESCRIPTION = new RegExp(
  "^(?:string|str|text|number|integer|boolean|bool|object|bytes|buffer|any|unknown|never|null|none|nil|undefined|true|false|" +
    "empty|blank|optional|mandatory|default|same|wrong|incorrect|correct|valid|weak|strong|secure|insecure|hidden|unset|" +
    "present|absent|value|input|field|data|hash|bcrypt|scrypt|plain|plaintext|random|reset|forgot|forgotten|confirm|" +
    "test|user|username|name|email|login|error|success|short|long|new|old|current|other|varchar|char|function|files|compat|" +
    "await|async|this|self|lock|visibility|include|omit|same-origin|write|read|below|above|n/a|tbd|yes|" +
    "\\w{3,}(?:ed|ing|ion|able|ive))$",
  "i",
);

/** For keys that are known by their shape, which documentation imitates. */
export function isStandIn(value: string): boolean {
  return STAND_IN.test(value) || /[-_ ](?:0?1234567890|abcdefgh)/.test(value.slice(0, 24));
}

export function isPlaceholder(value: string): boolean {
  const words = value.replace(new RegExp(SECRET_WORD, "gi"), "");
  const isOnlyLabel =
    words !== value && /^(?:[-_ ]|my|the|a|some|new|old|test|user|db|api|access|auth|super)*$/i.test(words);
  return isOnlyLabel || STAND_IN.test(value) || MADE_UP.test(value) || REFERENCE.test(value);
}

/** Letters that change case as often as no name does. */
function isJumbled(value: string): boolean {
  return value.length >= 16 && (value.match(/[a-z][A-Z]/g)?.length ?? 0) * 6 > value.length;
}

/** A form's label or message, which is assigned to the same name, speaks of the password or to the reader. */
const MESSAGE =
  /\b(?:the|a|an|is|are|be|must|should|to|of|for|and|or|not|no|in|at|with|please|enter|required|optional|min|max|least|char\w*|mot|clave)\b|[|<>{}]/i;

function isPassphrase(value: string): boolean {
  if (!/^[ -~]+$/.test(value) || SECRET_WORD.test(value) || MESSAGE.test(value)) return false;
  return /\d\d|\d[!@#$%]/.test(value) || /^[a-z]{3,}(?: [a-z]{3,}){3,}$/.test(value);
}

export function isSecret({ kind, value, place, isAssigned = false }: Candidate): boolean {
  if (value.length < 4 || isPlaceholder(value)) return false;
  const isDottedWords = (place === "field" || place === "said") && DOTTED_WORDS.test(value) && !SECRET_WORD.test(value);
  if (place !== "set" && EXPRESSION.test(value) && !isDottedWords) return false;
  // The name of a variable, as in `hashedPassword2`, or a word that ends an exclamation.
  if (place !== "set" && /^[a-z]\w*(?:Password|Secret|Token|Key|_(?:password|secret|token|key))\d?$/.test(value))
    return false;
  if (place === "prose" && /^[a-z-]+!+$/.test(value)) return false;
  const bare = value.replace(TECHNICAL, "");
  const isOdd = /\d|.[!@#$%^&*]/.test(bare) && /[A-Za-z\d]/.test(bare);
  const isRandom = (bare.length >= 16 && /\d[A-Za-z]+\d+[A-Za-z]+\d/.test(bare)) || isJumbled(value);
  if (place === "code" && /^[A-Za-z_$][\w$]*$/.test(value)) return isRandom && !SECRET_WORD.test(value);
  if (/^[A-Za-z]+\$\d$/.test(value)) return false;
  if (/\s/.test(value))
    return (
      (kind === "password" && place === "said") ||
      (kind !== "token" && kind !== "hint" && isAssigned && isPassphrase(value))
    );
  if (kind === "token") return value.length >= 12 && /^[!-~]+$/.test(value) && (isRandom || (isOdd && /\d/.test(bare)));
  if (kind === "key")
    return (
      value.length >= 8 &&
      /^[!-~]+$/.test(value) &&
      (isRandom || isOdd || (place === "set" && /^[a-z]{16,}$|^[a-z]+(?:-[a-z]+){3,}$/.test(value)))
    );
  if (kind === "hint") return isOdd && /[A-Za-z]/.test(bare) && value.length >= 6 && place !== "prose";
  if (isOdd) return place !== "prose" || !/^\d{1,5}$|^\d+[-~–./]\d+/.test(value);
  // A plain word is a password only where nothing else could stand.
  const isWord = /^[A-Za-z]+$/.test(value) && bare === value && !DESCRIPTION.test(value);
  if (place === "set")
    return (
      (isWord && !/^[A-Z][a-z]+$|^[A-Z]+$/.test(value) && !SECRET_WORD.test(value)) ||
      /^[a-z]+(?:-[a-z]+){3,}$/.test(value)
    );
  return (
    (place === "field" || place === "said") &&
    isWord &&
    value.length >= 5 &&
    !SECRET_WORD.test(value) &&
    !/[a-z][A-Z]/.test(value)
  );
}
