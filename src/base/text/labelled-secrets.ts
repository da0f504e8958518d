import { type Candidate, isSecret, type LabelKind } from "./secret-values.ts";
import { unmarked } from "./unmarked.ts";

export interface Found {
  start: number;
  end: number;
  kind: string;
}

const LABELS =
  /sshpass|pass(?:wor[dt]|wd|phrase|code)?|pwd?|pin(?: code|碼|码|コード)?|contraseña|mot de passe|secret(?:[_-]?(?:access[_-]?)?key)?|(?:api|access|private|app|sync|encrypt(?:ion)?|signing|master|licen[sc]e|account|recovery)[_ -]?key|(?:key|pat|auth)(?==)(?<=[A-Z\d]_(?:key|pat|auth))|token|identified by|密[碼码鑰钥]|口令|金鑰|秘钥|令牌|パス(?:ワード|コード)?|暗証番号|合言葉|APIキー|トークン|비밀번호|비번|암호/gi;

/** Marks that close a label: emphasis, a quotation or a bracket, and a note such as `(staging)`. */
const CLOSING = String.raw`(?:\\?["'\`]|\*{1,2}|__|[\]】」])?\]?(?: ?[(（][^()（）\n]{1,30}[)）](?=\**[:：]))?\*{0,2}`;
const SAYING =
  String.raw`(?: (?:for|of|on|to) [^\n.:,]{1,40}?)? (?:is|was|will be)(?: now| still| just| set to| changed to| reset to)?[ :]| (?:has been )?(?:re)?(?:set|changed) to |(?: to| [-–—]) (?=\S*\d)|` +
  "(?:已經|已经|已|都|也|就|還|还|統一|统一|預設|默认|暫時|暂时|現在|现在){0,2}(?:是|[為为]|(?:修?改|[換换]|[設设][定置]?|重[設设置])[成為为了]了?)|[はがを]|[는은]";
/** Between the two halves of `name: DB_PASSWORD` and `value: …`, as YAML, JSON and XML write them. */
const PAIRED = String.raw`(?:,\s{0,80}|\s{1,80})\\?["']?(?:Parameter)?[Vv]alue\\?["']? {0,8}[:=]`;
const LINK = new RegExp(
  String.raw`${CLOSING}(?:(?<pair>${PAIRED})|(?<sign>[ \t]{0,20}(?::=|=>|[=＝](?!=)|:(?!:)|：))|(?<tag>>)|(?<saying> ?(?:${SAYING}))|(?<cell>[ \t]*\|)|[ \t　]|(?=[\w\`「“]))(?:\*\*(?= ))?[ \t　:：、]{0,20}(?<below>\r?\n[ \t]{0,8})?`,
  "y",
);
const QUOTED =
  /(?:\\"([^"\\\n]{1,200})\\"|"([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,200})`|[「『“‘]([^」』”’\n]{1,200})[」』”’]|\*\*([^*\s]{1,200})\*\*)/dy;
const BARE = /[^\s"'`「」『』“”，。；、（）！？,;|]{1,200}/y;
const CLAUSE_END =
  /^(?:[ \t]*(?:$|[\r\n，。；！（,]|\.(?:\s|$))|です|でした|だ|に(?:変更|設定|し)|입니다|이?에요|예요)/;
/** Words drawn at random, which lack the small words of a sentence. */
const PHRASE =
  /(?![a-z]+(?:ed|ing)\b|.{0,80}\b(?:the|for|and|are|was|has|can|not|any|see|ask|via|per|you|its|with|from|that|this|your|used?|when|must|will|should|same|only|into|required|optional|string|characters?|pass(?:word|phrase)s?)\b)[A-Za-z][a-z]{2,}(?: [A-Za-z][a-z]{2,}){3,9}(?=\.?[ \t]*$)/my;
const LINE_END = /^[ \t]*(?:$|[\r\n#，。；（])/;
const DECLARED =
  /(?:\b(?:const|let|var|val|final|pub|private|public|readonly|return|def|fn|func|function)\b|\b(?:self|this)\.|[({])[^\n]*$/;
const NAMING_KEY =
  /(?:PUB(?:LIC|LISHABLE)?|PRIMARY|FOREIGN|CACHE|STORAGE|SORT|PARTITION|ROW|PROJECT|ISSUE|OBJECT|S3|CONFIG|LOCK|ROUTING|HOT|GPG|IDEMPOTENCY|ID|NAME|HOST)_$/;
const NAMES: Record<LabelKind, string> = { password: "password", hint: "password", key: "key", token: "token" };

function kindOf(label: string): LabelKind {
  if (/^(?:pass|pw|パス)$/i.test(label)) return "hint";
  if (/token|令牌|トークン/i.test(label)) return "token";
  return /secret|key|^pat$|auth|[鑰钥]|キー/i.test(label) ? "key" : "password";
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Without the sentence or the code that goes on after it: `abc123請保存`, `abc123).` */
function trimmed(run: string): string {
  const value = (/^(?:[!-~]{4,}|[０-ｚ]{4,})/.exec(run)?.[0] ?? run)
    .replace(/<\/.*|&\w+=.*|\\n.*|\)\].*/, "")
    .replace(/[.:?]{1,2}$/, "");
  return /[([{]/.test(value) ? value : value.replace(/[)\]}>]+$/, "");
}

function valueAt(
  text: string,
  at: number,
): { start: number; end: number; after: number; isQuoted: boolean } | undefined {
  const quoted = matchAt(QUOTED, text, at);
  const inner = quoted?.indices?.slice(1).find(Boolean);
  if (inner) return { start: inner[0], end: inner[1], after: at + quoted![0].length, isQuoted: true };
  const value = trimmed(matchAt(BARE, text, at)?.[0] ?? "");
  // The sentence may only be about passwords: 密碼是每90天更換一次.
  return /[!-~０-ｚ]$/.test(value)
    ? { start: at, end: at + value.length, after: at + value.length, isQuoted: false }
    : undefined;
}

function afterLabel(text: string, label: RegExpExecArray, link: RegExpExecArray): Found | undefined {
  const { pair, sign, tag, saying, below } = link.groups!;
  const found = valueAt(text, link.index + link[0].length);
  if (!found) return undefined;
  let { start } = found;
  const kind = kindOf(label[0]);
  const before = /[^\n]*$/.exec(text.slice(Math.max(0, label.index - 80), label.index))![0];
  const after = text.slice(found.after, found.after + 24);
  const isLatin = /^[a-z]/i.test(label[0]);
  // `帳號/密碼：admin/abc123` names two things.
  if (/(?:[帳账][號号戶户]|用[戶户]名|user(?:name)?|id|login) ?\/ ?$/i.test(before))
    start += text.slice(start, found.end).indexOf("/") + 1;
  const value = text.slice(start, found.end).normalize("NFKC");
  if (saying && !found.isQuoted && /\P{ASCII}/u.test(value)) return undefined;
  // In lower case it is a circuit's pin, and in Japanese a path.
  if (/^pin/i.test(label[0]) && !(/^\d{4,8}$/.test(value) && /^PIN|code|[碼码ド]/.test(label[0]))) return undefined;
  if (label[0] === "パス" && /[/\\.]/.test(value)) return undefined;
  // A variable whose name only ends so may as well name an entry of a cache, or hold a public key.
  if (/^(?:key|pat|auth)$/i.test(label[0]) && (/[a-z]/.test(label[0]) || NAMING_KEY.test(before))) return undefined;
  const phrase = kind === "password" && sign && !found.isQuoted ? matchAt(PHRASE, text, start) : null;
  if (phrase) return { start, end: start + phrase[0].length, kind: "password" };
  if (!isLatin && !found.isQuoted && /^[\d~+-]+$/.test(value) && /^ ?[位個个文桁天日字자]/.test(after))
    return undefined;

  let place: Candidate["place"];
  if (pair) {
    if (below || !/(?:name|key|type)\W{1,8}[\w.:-]*$/i.test(before)) return undefined;
    place = "set";
  } else if (below) {
    if (!sign || found.isQuoted || !LINE_END.test(after) || /[:=]/.test(text.slice(start, found.after + 1)))
      return undefined;
    place = /^[a-z_]+$/.test(label[0]) ? "code" : "prose";
  } else if (tag) {
    if (!after.startsWith("</") || !/<[\w:.-]*$/.test(before)) return undefined;
    place = "set";
  } else if (saying) {
    const isPlain = !found.isQuoted && isLatin;
    place = CLAUSE_END.test(after) && (!isPlain || /^\d+$/.test(value)) ? "said" : "prose";
  } else if (!sign) {
    const isOption = /(?:^|\s)--[\w-]*$/.test(before) || /^identified/i.test(label[0]);
    // With nothing between them, only the look of the value ties it to the label.
    const isTied = isLatin ? kind === "password" && /^ /.test(link[0]) : kind !== "token";
    if (!isOption && !(isTied && /^[!-~]{6,}$/.test(value) && /\d/.test(value))) return undefined;
    place = isOption && found.isQuoted ? "set" : "prose";
  } else if (found.isQuoted) {
    // A label that ends a string, as in `"Password: " + name`, is followed by code and not by a quotation.
    if (/^[\s+,)]/.test(value)) return undefined;
    // The fields of an object in a program's source are mostly a test's, unless they look like a real password.
    place = sign === ":" && isLatin && link[0].startsWith(":") && /^ ?[,}]/.test(after) ? "prose" : "set";
  } else if (sign === "=" && /^[A-Z_]+$/.test(label[0]) && !/^[,)]/.test(after)) place = "set";
  else if (
    isLatin &&
    (DECLARED.test(before) || /^(?:[ \t]*[;){}=|?+]|,[ \t]*(?:$|[\r\n]|\w+[:=]))/.test(after)) &&
    !/;\w*$/.test(before)
  )
    place = /^[A-Z]/.test(label[0]) && !/\w$/.test(before) && /\d\d|[!@#]/.test(value) ? "prose" : "code";
  else if (/=/.test(sign)) place = /^[a-z_]*(?:pass|pwd|secret|token|key)[a-z_]*\d?$/i.test(value) ? "code" : "prose";
  else place = LINE_END.test(after) ? "field" : "prose";
  return isSecret({ kind, value, place, isAssigned: found.isQuoted && Boolean(sign) })
    ? { start, end: found.end, kind: NAMES[kind] }
    : undefined;
}

const RULE_ROW = /[ \t]*\|?[ \t]*:?-{2,}[-:| \t]*(?:\r?\n|$)/y;
const CELL_LABEL = new RegExp(String.raw`^.{0,20}?(${LABELS.source})[*\`:：]{0,3}(?: ?[(（].{1,20}[)）])?$`, "i");

function cellsOf(text: string, from: number): { cells: { start: number; text: string }[]; next: number } {
  const line = matchAt(/[^\n]*/y, text, from)![0];
  const cells = [...line.matchAll(/\|[ \t]*((?:\\\||[^|])*)/g)].map((cell) => ({
    start: from + cell.index + cell[0].length - cell[1]!.length,
    text: cell[1]!.trimEnd(),
  }));
  return { cells, next: from + line.length + 1 };
}

/** A label's cell speaks for the one beside it, and in a header for its column. Returns where the row ends. */
function inTable(text: string, rowStart: number, found: Found[]): number {
  const { cells, next } = cellsOf(text, rowStart);
  const judge = (cell: (typeof cells)[number] | undefined, kind: LabelKind, place: Candidate["place"]): void => {
    const [, mark = "", value = ""] = /^(`|\*\*|)([!-~]+?)\1$/.exec(cell?.text.slice(0, 300) ?? "") ?? [];
    if (!cell || !isSecret({ kind, value, place })) return;
    found.push({ start: cell.start + mark.length, end: cell.start + mark.length + value.length, kind: NAMES[kind] });
  };
  const labels = cells.flatMap((cell, column) => {
    const label = CELL_LABEL.exec(cell.text)?.[1];
    return label ? { column, kind: kindOf(label) } : [];
  });
  const rule = labels.length > 0 ? matchAt(RULE_ROW, text, next) : null;
  for (const { column, kind } of labels)
    judge(cells[column + 1], kind, /^\d+$/.test(cells[column + 1]?.text ?? "") ? "field" : "prose");
  for (let at = rule ? next + rule[0].length : text.length; matchAt(/[ \t]*\|/y, text, at); ) {
    const row = cellsOf(text, at);
    for (const { column, kind } of labels) judge(row.cells[column], kind, "field");
    // Another header follows, whose own labels take over.
    if (matchAt(RULE_ROW, text, row.next)) break;
    at = row.next;
  }
  return next;
}

function afterLabels(text: string): Found[] {
  const found: Found[] = [];
  let tableRead = 0;
  for (let label = matchAt(LABELS, text, 0); label; label = matchAt(LABELS, text, label.index + label[0].length)) {
    const end = label.index + label[0].length;
    const isShort = /^(?:pass|pwd?|pin.*)$/i.test(label[0]);
    if (
      isShort &&
      label[0] !== "pwd" &&
      /^[a-z]{2}|^[A-Z]{2}/.test(text.slice(Math.max(0, label.index - 1), end)) &&
      label.index > 0
    )
      continue;
    if (/^[a-z]\w/i.test(text.slice(end - 1, end + 1))) continue;
    const link = matchAt(LINK, text, end);
    if (link?.groups?.cell || /^ ?[(（][^|\n]{1,22}\|/.test(text.slice(end, end + 26))) {
      if (end < tableRead) continue;
      const rowStart = text.lastIndexOf("\n", end) + 1;
      const isRow = matchAt(/[ \t]*\|/y, text, rowStart);
      tableRead = isRow ? inTable(text, rowStart, found) : text.indexOf("\n", end) >>> 0;
    } else if (link) {
      const secret = afterLabel(text, label, link);
      if (secret) found.push(secret);
    }
  }
  return found;
}

/** An account and its password together, as in `login: admin / otter42x`. */
const ACCOUNT =
  /(?:(?:\b(?:log[ -]?(?:in|on)|sign[ -]?in|credentials?|creds|account|user(?:name)?)|[帳账][號号戶户密]|登[入录錄]|ログイン(?:情報)?|アカウント|로그인|계정)(?: ?\/ ?(?:pass(?:word)?|pwd?|密[碼码]))?\** ?(?:\([^()\n]{1,30}\))?(?:[:：=]\**| (?:is|are|with|as) |[-–—] |[是は])) ?`?[\w.@+-]{2,60}`?(?: [/／|] |[/／]|:(?=\S))`?([^\s/`"'，。；（）,;|]{6,100}?)(?=[.)`]{0,2}(?:$|[\s，。；（）,;]|です))/dgi;

function afterAccounts(text: string): Found[] {
  return [...text.matchAll(ACCOUNT)]
    .filter(([whole, value]) => {
      // Without spaces it is as likely a path, an image or a repository, whose names are in lower case and parted.
      const isName = !/ [/／|] /.test(whole) && /^[a-z\d]+(?:[-_.:][a-z\d]+)+$|^[\da-f]+$/.test(value!);
      return (
        !isName &&
        !/@\w+\.\w|\.[a-z]{1,4}(?::\d+)*$/.test(value!) &&
        isSecret({ kind: "hint", value: value!, place: "field" })
      );
    })
    .map(({ indices }) => ({ start: indices![1]![0], end: indices![1]![1], kind: "password" }));
}

/** Secrets that are known only by the word before them, or above them in a table. */
export function labelledSecrets(text: string): Found[] {
  const found = [...afterLabels(text), ...afterAccounts(text)];
  const plain = matchAt(LABELS, text, 0) ? unmarked(text) : undefined;
  for (const { start, end, kind } of plain ? afterLabels(plain.text) : [])
    found.push({ start: plain!.original(start), end: plain!.original(end - 1) + 1, kind });
  return found;
}
