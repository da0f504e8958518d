import { stripVTControlCharacters } from "node:util";
import { fencedLines, isFence } from "../../base/text/fences.ts";
import { oneLine } from "../../base/text/inert.ts";
import { shorten } from "../../base/text/shorten.ts";
import { countTokens } from "../../base/text/tokens.ts";

/** `intent` announces a step, `offer` turns to the user, and `next` stands under a heading of things left to do. */
export type Role = "statement" | "intent" | "offer" | "heading" | "next";

export interface Sentence {
  text: string;
  role: Role;
  /** The message that holds it. */
  source: string;
  /** It stands indented under a list item. */
  isDetail?: boolean;
}

/** Of each end of a message. What lies between is rarely more than a log. */
const READ_CHARACTERS = 8_000;

const BULLET = /^\s*(?:[-*+•]|\d{1,2}[.)])\s+|^\s*\d{1,2}[、）]\s*/;
const HEADING = /^\s*(?:#{1,6}\s+(.+)|\*\*([^*]{1,80})\*\*[:：]?)\s*$/;
const SHELL = /^(?:(?:ba|z)?sh|shell|console|powershell|cmd)$/i;
const SENTENCE_END =
  /(?<=[。！？])(?![」』）)”])\s*|(?<=[^\d\s.][.!?]|\w \d+\.)(?<!\b(?:[DM]rs?|Ms|Prof|vs|e\.g|i\.e)\.)\s+(?![a-z])|(?<=：)\s+|(?<=:)\s+(?=(?:Now|Let|I)\b)/;

const INTENT = new RegExp(
  [
    String.raw`\b(?:let me(?! know)|let['’]s|I['’]ll|I will|I['’]m going to|I(?: also)? need to|I should|I want to|I['’]m (?:\w+ly )?(?!done|seeing|getting)\w+ing|now,? (?:I|we) (?:can|need))\b`,
    "[让讓]我|我(?:们|們)?(?:现在|現在|先|再|还|還|也)?(?:[将將]|[会會]|[来來]|需要|要|先|[准準][备備]|打算|[继繼][续續])|^(?:接下[来來]|[现現]在[来來]|正在|(?:[随隨][后後]|先把)(?!.*了))",
    "ましょう|を行います|てみます|ていきます|(?:確認|修正|追加|実装|更新|作成|実行|調査|変更)します",
    "겠습니다|볼게요",
  ].join("|"),
  "i",
);
const OFFER = new RegExp(
  [
    String.raw`\b(?:let me know|would you like|do you want|want me to|shall I|if you(?:['’]d)? (?:want|like|need)|anything else|feel free)\b`,
    "告[诉訴]我|需要我|要不要|要我|如(?:果)?(?:你|您)?(?:还|還)?需|[随隨][时時]|是否需要|可以[让讓]我|我可以",
    "お知らせください|教えてください|お申し付け|ご要望|ましょうか",
    "알려 ?주세요|말씀해|드릴까요",
  ].join("|"),
  "i",
);
const NEXT =
  /^[^\p{L}]{0,6}(?:(?:suggested |recommended |possible )?next(?: steps?| up)?|remaining(?: work| tasks| items| steps| issues)?|(?:still |left )?to[ -]?dos?|what(?:['’]s| is) (?:left|next)|what remains|follow[ -]?ups?|open items|not done(?: yet)?|(?:下一步|[后後][续續]|剩[余餘下])(?:的)?(?:建[议議]|工作|[计計][划劃畫]|步[骤驟]|任[务務]|事[项項])?|待[办辦](?:事[项項])?|未完成|次のステップ|残りの?(?:作業|タスク)|残作業|今後の(?:課題|予定|作業)|다음 단계|남은 (?:작업|일))\s*(?:[(（][^)）]{0,20}[)）])?\s*(?:[:：]\s*(.*))?$/iu;
/** What stands under such a heading was only suggested. */
const OPTIONAL = /^[^\p{L}]{0,6}(?:optional|(?:possible|future) improvements?|可[选選]|任意|선택)[^.。]{0,30}$/iu;
/** Words that carry nothing of their own. */
const FILLER =
  /^(?:perfect|great|excellent|good|ok(?:ay)?|sure|I see|you['’]re (?:absolutely )?right|完美|很好|好的|太好了|明白了?|承知しました|了解しました|좋습니다)[\s!！.。]*$/i;

function ends(text: string): string {
  return text.length > 2 * READ_CHARACTERS
    ? `${text.slice(0, READ_CHARACTERS)}\n${text.slice(-READ_CHARACTERS)}`
    : text;
}

interface Split {
  prose: string;
  code: string;
  /** It ends in code that is shown, and not in a command that is run or in what that printed. */
  endsInCode: boolean;
}

export function splitCode(text: string): Split {
  let [prose, code, endsInCode, hasRun] = ["", "", false, false];
  for (const { line, block } of fencedLines(stripVTControlCharacters(text), "message")) {
    if (block && isFence(line)) hasRun ||= SHELL.test(block.language);
    else if (block) code += line;
    else prose += line;
    if (!line.trim() || (block && isFence(line))) continue;
    hasRun &&= block !== undefined;
    endsInCode = block !== undefined && !hasRun;
  }
  return { prose: ends(prose), code: ends(code), endsInCode };
}

/** Without Markdown's marks, and with a link's words in place of the link. */
function plain(line: string): string {
  return oneLine(
    line.replace(/!?\[([^\]\n]{0,200})\]\([^)\n]{0,500}\)/g, "$1").replace(/(`[^`]*`)|(?<!\/)\*\*(?!\/)/g, "$1"),
  );
}

/** A table's rows become the items of a list, and its header goes. */
function withoutTables(prose: string): string {
  return prose.replace(/^\|.*\n\|[ :|-]+$/gm, "").replace(
    /^\|(.*)\| ?$/gm,
    (_, row: string) =>
      `  - ${row
        .split("|")
        .map((cell) => cell.trim())
        .filter(Boolean)
        .join(" – ")}`,
  );
}

/** A long request often comes to its point last. */
function bothEnds(text: string, tokens: number): string {
  if (countTokens(text) <= tokens) return text;
  const clauses = text.split(/(?<=[。！？，]|[.!?,] )/);
  let from = clauses.length;
  while (from > 1 && countTokens(clauses.slice(from - 1).join("")) <= tokens / 3) from--;
  const end = clauses.slice(from).join("");
  return `${shorten(text, tokens - countTokens(end))} ${end}`.trim();
}

/** What a user typed around the code and logs that they pasted or, with nothing around it, the paste. */
export function typedPart(text: string, tokens: number): string {
  const { prose, code: pasted } = splitCode(text);
  const typed = plain(prose);
  // "What is this?" says little without the error that it points at.
  if (countTokens(typed) > tokens / 2 || !pasted.trim()) return bothEnds(typed, tokens);
  const lines = pasted.split("\n");
  const telling =
    lines.find((line) => /error\b|exception|cannot|panic/i.test(line)) ??
    lines.find((line) => /fail/i.test(line)) ??
    lines.join(" ");
  return shorten(`${typed} ${oneLine(telling)}`.trim(), tokens);
}

function roleOf(text: string, isListed: boolean): Role {
  if (OFFER.test(text)) return "offer";
  return !isListed && INTENT.test(text) ? "intent" : "statement";
}

/** An assistant's message as sentences and list items, without code. */
export function sentencesOf(message: string, source: string): Sentence[] {
  const sentences: Sentence[] = [];
  let isDetail = false;
  const add = (text: string, role: Role): void => {
    if (/[\p{L}\p{N}]/u.test(text) && !FILLER.test(text)) sentences.push({ text, role, source, isDetail });
  };
  const prose = splitCode(message).prose.replaceAll("****", "**\n**");
  /** What the items of the list that follows are. */
  let listRole: Role | undefined;
  let indent: number | undefined;
  for (const line of withoutTables(prose).split("\n")) {
    if (!line.trim()) continue;
    const isListed = BULLET.test(line);
    isDetail = /^(?: {2}|\t)/.test(line);
    const text = plain(line.replace(BULLET, "").replace(/^\s*#+\s+/, ""));
    const next = NEXT.exec(text);
    if (/^\[ \] /.test(text)) add(text.slice(4), "next");
    else if (/^\[x\] /i.test(text)) add(text.slice(4), "statement");
    else if (next) {
      add(next[1] ?? "", "next");
      [listRole, indent] = [next[1] ? undefined : "next", undefined];
    } else if (isListed && listRole) {
      indent ??= line.search(/\S/);
      if (line.search(/\S/) <= indent) add(text, listRole);
    } else if ((!isListed && OPTIONAL.test(text)) || (HEADING.test(line) && OFFER.test(text))) {
      [listRole, indent] = ["offer", undefined];
    } else if (HEADING.test(line)) {
      add(text, "heading");
      listRole = undefined;
    } else if (listRole === "next" && indent === undefined && !/[:：]$/.test(text)) {
      add(text, OFFER.test(text) ? "offer" : "next");
      listRole = undefined;
    } else {
      for (const sentence of text.split(SENTENCE_END)) {
        const inline = NEXT.exec(sentence)?.[1];
        add(inline ?? sentence, inline ? "next" : roleOf(sentence, isListed));
      }
      const last = sentences.at(-1);
      const opensList = /[:：]$/.test(text);
      if (!(listRole === "next" && opensList && indent === undefined))
        [listRole, indent] = [opensList && last?.role !== "statement" ? last?.role : undefined, undefined];
    }
  }
  return sentences;
}
