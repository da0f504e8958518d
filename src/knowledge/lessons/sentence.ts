import { isCommonWord } from "../../base/text/common-words.ts";
import { cue } from "../../base/text/cues.ts";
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
/** A remedy that is a command leaves less room for words. */
const LONGEST_OF_AN_EDIT = 300;
const LONGEST_OF_A_COMMAND = 170;
const MOST_SENTENCES = 3;
const LEAST_WORTH = 1.5;
const LEAST_NEWS = 3;

/** The words with which any failure and any fix are announced. */
const EMPTY =
  /^(?:fix|lint|error|issue|problem|fail|pass|test|warn|remain|complain|flag|updat|verif|rerun|again|read|file|code|line|function|command|output|result|correct|proper|clean|build|compil|ll$|ve$|re$|[a-z]$)/;
const VERBS =
  "add|us(?=e|ing)|replac|wrap|remov|renam|mov|inlin|extract|split|refactor|convert|chang|rewrit|set|install|delet|drop|pin|import|export|mark|suppress|silenc|ignor|restor|rebuild|regenerat|skip|unset|bump|upgrad|downgrad|enabl|disabl|declar|defin|creat|handl|await|escap|quot|point|cast|prefix";
/** After these, the same word is a noun or describes what was found. */
const NO_DEED = "the|an?|my|about|this|these|those|its|no|not|n['’]t|of|is|are|was|were|already|unused|type|longer";
const ACTS = cue(
  `(?<!\\b(?:${NO_DEED}) )(?:${VERBS})(?:e|[ptn]?(?:ed|ing))?|(?:switch|clean)\\w* (?:\\w+ )?(?:to|up)|instead|without`,
  "改[用成為]|加[上入]|新增|移除|刪[除掉]|換成|補上|升級|設定|追加|変更|削除|置き換|使[いう用]|추가|변경|제거|사용",
);
/** The agent says that it does this, as against describing the code. */
const DOES = cue(
  `(?:let me|i['’](?:ll|m|ve)|i will|i|need to|fix is to|by) (?:\\w+ (?:and )?)?(?:${VERBS}|switch)\\w*`,
  "我[把將将來来會会]|改[用成為]",
);
const DEMANDS = cue(
  "must|requires?|wants|expects|should|ha(?:s|ve) to|needs? (?:a|an|to be)",
  "需要|必須|缺少|必要|필요",
);
const EXPLAINS = cue(
  "because|since|due to|so |the (?:issue|problem|cause|fix) (?:is|was)|intentional(?:ly)?|(?:is|are|does|do)(?:n['’]t| not)|can(?:['’]t|not)",
  "因為|原因|導致|由於|不支援|ため|ので|때문|원인",
);
const ONLY_LOOKS = cue(
  "(?:let me|i['’]ll|let['’]s|i['’]m) (?:now |first |also |just )?(?:check|look|read|see|verify|find|examine|inspect|investigate|run|re-?run|view|search|confirm|isolat)(?:n?ing)?|(?:need|want) to (?:check|verify|see)",
  "看看|看一下|檢查|確認|확인",
);

/** The agent is still guessing, or is leaving the failure alone. */
const DOUBTS = cue(
  "actually|wait(?:ing)?|looks like|maybe|might|perhaps|would you like|that would|should i|pre-?existing|unrelated|not related|still (?:fail\\w*|running)",
  "可能|也許|無關|かもしれ|아마",
);

const UNDECIDED = /\beither\b|\bneed to \w+ or\b/;

const SILENCES = cue(
  "nolint\\w*|noqa|nosec|[a-z]+[-: ]+(?:ignore|disable)(?:-[a-z]+)*(?=`| comment| directive)|(?:eslint|biome|ts|pylint|rubocop)-(?:ignore|disable|expect)|suppress\\w*|silenc\\w+|(?:ignore|disable) (?:this|the|that) (?:\\S+ )?(?:check|rule|warning|linter)",
  "忽略(?:這[個條])?(?:警告|規則|檢查)|抑制|無効化|경고를 무시",
);

/** The edit that this tells of switched a check off where it complained. Of several ways, the last named was taken. */
export function silences(text: string): boolean {
  const deed = sentencesOf(text.toLowerCase()).findLast((sentence) => DOES.test(sentence)) ?? text.toLowerCase();
  return SILENCES.test(deed) && !/\bremov/.test(deed);
}

const tellingWords = (text: string): string[] =>
  [...new Set(wordsOf(text))].filter((word) => !isCommonWord(word) && !EMPTY.test(word)).map(stemOf);

export interface Wanted {
  /** The text of the failure, and of its remedy. */
  about: string;
  /** How many of its words they must hold, unless they name the rule. */
  shares: number;
  rule?: string;
  /** The failure's other rules, whose sentences these must not be. */
  others?: string[];
  /** They are all that will be known of the remedy, and so must say what was done or is needed. */
  isEdit?: boolean;
  /** The next command passed, so what was said before it is about the failure even in other words. */
  isAtOnce?: boolean;
}

/** Zero for sentences that do not belong to the failure. */
function worthOf(
  sentences: string[],
  subject: Set<string>,
  { rule, others = [], shares, isEdit, isAtOnce }: Wanted,
): number {
  const text = sentences.join(" ").toLowerCase();
  const names = (name: string): boolean => text.includes(name.toLowerCase());
  const words = tellingWords(text);
  const shared = words.filter((word) => subject.has(word)).length;
  const isNamed = rule !== undefined && names(rule);
  const isOnlyFinding = rule !== undefined && others.length === 0 && shares < Infinity;
  const isTied = isNamed || shared >= shares || (isOnlyFinding && (isAtOnce || /\blint/.test(text)));
  const [acts, demands] = [ACTS.test(text.replace(/`.*?`/g, "_")), DEMANDS.test(text)];
  // A demand that only repeats the error adds nothing to it.
  const isNews = acts || (demands && words.length - shared > LEAST_NEWS);
  if (words.length < 2 || !isTied || (isEdit && (!isNews || DOUBTS.test(text)))) return 0;
  return (
    2 * Number(acts) +
    Number(DOES.test(text)) +
    Number(demands || EXPLAINS.test(text)) +
    Number(isNamed) +
    Math.min(shared, 3) / 2 +
    Math.min(words.length, 12) / 8 -
    3 * Number(others.some(names)) -
    2.5 * Number(DOUBTS.test(text)) -
    2 * Number(UNDECIDED.test(sentences.at(-1)!)) -
    1.5 * Number(ONLY_LOOKS.test(sentences.at(-1)!.toLowerCase())) -
    text.length / LONGEST_OF_AN_EDIT
  );
}

/** The few sentences in a row that say most about a failure and its remedy. */
export function bestSaid(messages: { id: string; text?: string }[], wanted: Wanted): Said | undefined {
  const subject = new Set(tellingWords(wanted.about));
  const longest = wanted.isEdit ? LONGEST_OF_AN_EDIT : LONGEST_OF_A_COMMAND;
  let best: Said | undefined;
  for (const { id, text: whole = "" } of messages) {
    const prose = whole.slice(0, LONGEST_MESSAGE).replace(/```[\s\S]*?(?:```|$)|^\s*[#|].*|\*\*/gm, "");
    // The items of a list are about different things.
    for (const sentences of prose.split(/\n\s*(?=[-*•] |\d+[.)] )/).map(sentencesOf)) {
      for (const from of sentences.keys()) {
        for (let to = from + 1; to <= Math.min(from + MOST_SENTENCES, sentences.length); to++) {
          const some = sentences.slice(from, to);
          const text = some.join(" ").replace(/[:：]$/, ".");
          const worth = text.length > longest ? 0 : Math.round(100 * worthOf(some, subject, wanted)) / 100;
          if (worth > (best?.worth ?? LEAST_WORTH)) best = { text, source: id, worth };
        }
      }
    }
  }
  return best;
}
