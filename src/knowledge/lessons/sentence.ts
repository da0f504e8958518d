import { isCommonWord } from "../../base/text/common-words.ts";
import { cue, opening } from "../../base/text/cues.ts";
import { stemOf } from "../../base/text/english.ts";
import { sentencesOf } from "../../base/text/sentences.ts";
import { wordsOf } from "./error.ts";

/** What an agent said of a failure. */
export interface Said {
  text: string;
  /** The message that it stands in. */
  source: string;
  /** How much it tells: of two accounts of one failure, the higher is given. */
  worth: number;
}

const LONGEST_MESSAGE = 3_000;
const LONGEST_SAID = 280;
const MOST_SENTENCES = 3;

/** The words with which any failure and any fix are announced. */
const EMPTY =
  /^(?:fix|lint|error|issue|problem|fail|pass|test|warn|remain|complain|flag|updat|verif|rerun|again|read|file|code|line|function|command|output|result|correct|proper|clean|build|compil|ll$|ve$|re$|[a-z]$)/;
const ACTS = cue(
  opening(
    "add|us(?:e|ing)|replac|wrap|remov|renam|mov(?:e|ing)|inlin|extract|split|refactor|convert|chang|switch|set|pass(?:ing)? `|install|delet|drop|pin|import|export|mark|suppress|clean\\w* up|rebuild|regenerat|skip|only|just|instead|without|must|requir|ha(?:s|ve) to|needs? (?:a|an|to be)\\b",
  ),
  "改[用成為]|加[上入]|新增|移除|刪[除掉]|換成|補上|需要|必須|追加|変更|削除|置き換|必要|使[いう用]|추가|변경|제거|사용|필요",
);
const EXPLAINS = cue(
  "because|since|due to|so |the (?:issue|problem|cause|fix) (?:is|was)|wants|expects|(?:is|are|does|do)(?:n['’]t| not)|can(?:['’]t|not)",
  "因為|原因|導致|由於|不支援|ため|ので|때문|원인",
);
const ONLY_LOOKS = cue(
  "(?:let me|i['’]ll|let['’]s|i['’]m) (?:now |first |also |just )?(?:check|look|read|see|verify|find|examine|inspect|investigate|run|re-?run|view|search|confirm)(?:ing)?|pre-?existing|unrelated|not related",
  "看看|看一下|檢查|確認|확인",
);

function worthOf(text: string, subject: Set<string>, rule: string | undefined): number {
  const lower = text.toLowerCase();
  const words = [...new Set(wordsOf(text))].filter((word) => !isCommonWord(word) && !EMPTY.test(word));
  if (words.length < 2) return 0;
  const shared = words.filter((word) => subject.has(stemOf(word))).length;
  const last = sentencesOf(lower).at(-1)!;
  return (
    2 * Number(ACTS.test(lower)) +
    Number(EXPLAINS.test(lower)) +
    Number(rule !== undefined && lower.includes(rule.toLowerCase())) +
    Math.min(shared, 3) / 2 +
    Math.min(words.length, 12) / 8 -
    1.5 * Number(ONLY_LOOKS.test(last)) -
    text.length / LONGEST_SAID
  );
}

interface Wanted {
  /** The text of the failure, and of its remedy. */
  about: string;
  rule?: string;
  /** The failure's other rules, whose sentences these must not be. */
  others?: string[];
  /** They must say what was done. */
  acts?: boolean;
  /** How many of the failure's words they must hold. */
  shares: number;
}

/** The few sentences in a row that say most about a failure and its remedy. */
export function bestSaid(
  messages: { id: string; text?: string }[],
  { about, rule, others = [], acts, shares }: Wanted,
): Said | undefined {
  const subject = new Set(
    wordsOf(about)
      .filter((word) => !isCommonWord(word) && !EMPTY.test(word))
      .map(stemOf),
  );
  const names = (text: string, name: string): boolean => text.toLowerCase().includes(name.toLowerCase());
  let best: Said | undefined;
  for (const { id, text: whole = "" } of messages) {
    const prose = whole.slice(0, LONGEST_MESSAGE).replace(/```[\s\S]*?(?:```|$)|^\s*[#|].*|\*\*/gm, "");
    const sentences = sentencesOf(prose);
    for (let from = 0; from < sentences.length; from++) {
      for (let to = from + 1; to <= Math.min(from + MOST_SENTENCES, sentences.length); to++) {
        const text = sentences
          .slice(from, to)
          .join(" ")
          .replace(/[:：]$/, ".");
        if (text.length > LONGEST_SAID || others.some((other) => names(text, other) && !names(sentences[from]!, rule!)))
          break;
        const isOwn =
          (rule !== undefined && names(sentences[from]!, rule)) ||
          new Set(
            wordsOf(text)
              .map(stemOf)
              .filter((word) => subject.has(word)),
          ).size >= shares;
        if (!isOwn || (acts && !ACTS.test(text.toLowerCase()))) continue;
        const worth = worthOf(text, subject, rule);
        if (worth > (best?.worth ?? 1)) best = { text, source: id, worth: Math.round(worth * 100) / 100 };
      }
    }
  }
  return best;
}
