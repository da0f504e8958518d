export const REDACTED = "[REDACTED]";

type Span = readonly [start: number, end: number];

const LABEL =
  "password|passwd|passphrase|pwd|secret(?:[_-]?(?:access[_-]?)?key)?|api[_ -]?key|access[_-]?key|private[_-]?key|token|" +
  "密碼|密码|口令|金鑰|密鑰|密钥|秘钥|パスワード|暗証番号|비밀번호|암호";

/** The secret is the first group. These cover what secretlint's rules do not. */
const RULES: RegExp[] = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=:,\\.-]{0,16384}?-----END [A-Z ]{0,40}-----|(?:\s+[\w+/=]{16,})*))/dg,
  /(?<![\w-])((?:sk|rk)[-_](?=[\w-]{0,60}\d)[\w-]{20,}|(?:gh[pousr]|github_pat|hf|npm|haima)_(?=\w{0,60}\d)\w{30,}|glpat-[\w-]{20,})/dg,
  /(?<![\w-])((?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|xox[abprs]-[\w-]{10,}|\d{8,10}:AA[\w-]{33})/dg,
  /(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})/dg,
  /:\/\/[^\s/:@]{0,100}:([^\s/@$<{][^\s/@]{0,200})@/dg,
  /\bBearer +((?=[\w.~+/-]{0,60}\d)[\w.~+/=-]{16,})/dg,
];

const LABELLED = new RegExp(
  `(?:${LABEL})["']?[ \\t]{0,3}(?:[:：=＝]|是|為|为|は|는|은| is )[ \\t:：]{0,3}(["'\`「]?)([^\\s"'\`「」，。；、,;]{4,200})`,
  "dgi",
);

/** `password: string` and `token = await next()` are code, and `密碼是什麼` is a question: none is a secret. */
function labelledSecret({ 0: whole, 1: quote, 2: value, indices }: RegExpExecArray): Span | undefined {
  const isReference = /^[$<{[%*]|\(|^[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$/.test(value!);
  const isCount = /^token/i.test(whole) && value!.length < 12;
  const isExplicit = quote !== "" || /^(?:PASSW\w+=|密[碼码][:：]\s*[!-~]+$)/.test(whole);
  if (isReference || isCount || !(isExplicit || /[\d!@#$%^&*]/.test(value!))) return undefined;
  const [start, end] = indices![2]!;
  // In 密碼是abc123請保存 the secret ends where the sentence resumes.
  const ascii = /^[!-~]{4,}/.exec(value!)?.[0];
  // The sentence may only be about passwords: 密碼是每90天更換一次.
  if (!ascii && !quote && !/[!-~]$/.test(value!)) return undefined;
  return [start, ascii ? start + ascii.length : end];
}

/** The keys that secretlint knows hold a long unbroken run with a digit; most text holds none and skips it. */
const KEY_LIKE = /(?<![\w-])(?=[\w-]{24})[A-Za-z_-]*\d/;

async function lintedSecrets(text: string): Promise<Span[]> {
  const suspects: string[] = [];
  const starts: number[] = [];
  let start = 0;
  for (const line of text.split(/[\r\n]/)) {
    if (KEY_LIKE.test(line)) {
      suspects.push(line);
      starts.push(start);
    }
    start += line.length + 1;
  }
  const [{ lintSource }, { creator }] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ]);
  // Its rules need a boundary that Chinese text does not give, and obey `secretlint-disable` comments in the text.
  const content = suspects.join("\n").replace(/[^\n -~]|secretlint-/g, (found) => " ".repeat(found.length));
  const { messages } = await lintSource({
    source: { content, filePath: "text", contentType: "text" },
    options: { config: { rules: [{ id: "recommend", rule: creator }] }, noPhysicFilePath: true },
  });
  // Those two rules would blank a whole URL, where only its password needs to go.
  return messages
    .filter(({ ruleId }) => !/basicauth|database-connection/.test(ruleId))
    .map(({ loc, range }): Span => {
      const from = starts[loc.start.line - 1]! + loc.start.column;
      return [from, from + range[1] - range[0]];
    });
}

/** Replaces keys, tokens and passwords. Commit hashes and UUIDs stay. */
export async function redact(text: string): Promise<{ text: string; secrets: number }> {
  const spans = KEY_LIKE.test(text) ? await lintedSecrets(text) : [];
  for (const rule of RULES) for (const match of text.matchAll(rule)) spans.push(match.indices![1]!);
  for (const match of text.matchAll(LABELLED)) {
    const span = labelledSecret(match);
    if (span) spans.push(span);
  }
  let clean = "";
  let copied = 0;
  let secrets = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (text.startsWith(REDACTED, start)) continue;
    if (start >= copied) {
      clean += text.slice(copied, start) + REDACTED;
      secrets += 1;
    }
    copied = Math.max(copied, end);
  }
  return { text: clean + text.slice(copied), secrets };
}
