import { cue, plain } from "../../base/text/cues.ts";
import { fold } from "../../base/text/fold.ts";
import { inert, oneLine } from "../../base/text/inert.ts";
import { REDACTED } from "../../base/text/redaction.ts";
import type { StatedFact } from "./claims.ts";
import { TAGS, type Wording } from "./entry.ts";
import { WIDEST, widthOf } from "./format.ts";
import { mentions, stemsOf } from "./words.ts";

export const DATE = /\d{4}[-/.]\d\d?[-/.]\d\d?|(?:\d{4}\s?年\s?)?\d\d?\s?月\s?\d\d?\s?[日號号]/g;

const MARKUP = /[\n§]|<\/|<(?:script|img|iframe|style|link|!--)|!\[|[←→]\s*notes\//i;
const CODE = /```|[{};]\s*[{};]|\bat \S+:\d+:\d+|Traceback \(|\d\d:\d\d:\d\d\S* +\[?(?:INFO|WARN|ERROR|DEBUG)/;
const PASSING = cue(
  String.raw`pid\W{0,3}\d+|process id \d+|(?:localhost|127\.0\.0\.1):\d+|port (?:3[3-9]|[4-6]\d)\d{3}`,
  String.raw`(?:進程號|行程編號|pid)\W{0,3}\d+|(?:端口|埠號?)\W{0,3}(?:3[3-9]|[4-6]\d)\d{3}`,
);
const PROGRESS = cue(
  String.raw`in progress|halfway|currently (?:working|running|fixing)|next step is|step \d+ of|\d+% (?:done|complete)|just finished|still to do`,
  "進行中|正在(?:處理|修|做)|做到第|下一步|還剩",
  "作業中|対応中",
  "진행 ?중|작업 ?중",
);
const SCRIPTS = [/\p{sc=Hang}/u, /[\p{sc=Hira}\p{sc=Kana}]/u, /\p{sc=Han}/u];
const LEAST_SHARED_WORDS = 0.3;
const TRADITIONAL_SAMPLE = 12;
const LONGEST_NAME = 80;

const AN_OPTION = cue(
  String.raw`(?:option|approach|plan|variant|finding|point|number) #?(?:\d+|[b-e]|a(?! [a-z]))|the (?:former|latter|above|(?:first|second|third|last|other|same) (?:one|option|approach|part|way)|(?:first|second|third|other)(?=\W*$))`,
  String.raw`(?:方案|選項|案) ?[\da-e一二三四五](?![a-z])|第[一二三四五\d][個種點]|上面|上述|前者|後者`,
);
const THE_PROJECT = "(?! (?:project|repo|repository|codebase|team|machine|computer))";
/** It points, whatever stands before it. "That" does so only where it cannot join two clauses. */
const POINTER = cue(
  String.raw`(?:this|these|those)${THE_PROJECT}(?! (?:is|are|should|must|will|can)\b)|here(?! on)|(?<=^|\b(?:use|do|like|change|keep|remove|make|want|add|update|fix|with|in|on|to|for|of|from|about) )that`,
  "[這那](?:[些樣種裡邊麼]|個(?!專案|項目|倉庫|環境))",
  "こ[れこ](?!から)|そ[れこの]|この(?!プロジェクト|リポジトリ|環境)",
  "이거|그거|여기",
);
/** It goes on from another sentence, or has left its subject or its object there. */
const SEQUEL = cue(
  "^(?:then|otherwise|except)",
  "^(?:我(?:希望|想要?))?是|[需想我]要[^,]{1,4}的[。.]?$",
  "^(?:그럼|그러면)",
);
/** It may stand for something that the line has named. */
const PRONOUN = cue(
  "(?:this|these|those)(?= (?:is|are|should|must|will|can)\\b)|it(?!'?s (?:\\w+ )+?(?:to|that|if|when)\\b| is (?:\\w+ )+?(?:to|that)\\b| yourself| when)|they|them",
  "(?<![其吉])[他它]",
);

/** Whether a line makes sense to a reader who has not seen its conversation. */
export function standsAlone(text: string): boolean {
  const words = plain(text.replace(/`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」/g, " quoted words "));
  const pronoun = words.search(PRONOUN);
  const before = words.slice(0, pronoun);
  // The one word before it may be its verb, unless a clause ends between them.
  const isNamed = pronoun < 0 || stemsOf(before).size >= (/(?:[,;:—-]|because|since) $/.test(before) ? 1 : 2);
  return isNamed && ![AN_OPTION, POINTER, SEQUEL].some((pattern) => pattern.test(words));
}

/** Why words may not be told unasked, in any layer. */
export function faultOfLine(text: string): string | undefined {
  if (text.includes(REDACTED)) return "holds a secret";
  if (CODE.test(text)) return "code or log";
  if (PASSING.test(plain(text))) return "process id or passing port";
  return PROGRESS.test(plain(text)) ? "task progress" : undefined;
}

/** Why a line may not enter the library, whoever wrote it. */
export function faultOf({ tier, tag, topic, gist, text }: Wording): string | undefined {
  const all = `${topic} ${gist} ${text}`;
  if (!TAGS[tier].includes(tag)) return "tag not on the whitelist";
  if (!topic || !gist || !text || MARKUP.test(all) || inert(oneLine(all)) !== all || topic.includes("·"))
    return "bad format";
  if (widthOf(topic) > WIDEST.topic || widthOf(gist) > WIDEST.gist || widthOf(text) > WIDEST.text) return "too long";
  if (`${topic} ${gist}`.search(DATE) >= 0) return "date in an index line";
  return faultOfLine(all);
}

function isInScriptOf(text: string, evidence: string): boolean {
  const scriptOf = (sample: string): number => SCRIPTS.findIndex((script) => script.test(sample));
  const [own, source] = [scriptOf(text), scriptOf(evidence)];
  // A mostly English source that names 台北 may be summed up in English.
  if (own < 0) return source < 0 || widthOf(evidence.replace(/[ -~]/g, "")) * 2 < widthOf(evidence);
  if (!SCRIPTS[own]!.test(evidence)) return false;
  if (own !== 2) return true;
  const han = (sample: string): string[] => sample.match(/\p{sc=Han}/gu) ?? [];
  const isTraditional = (sample: string): boolean => han(sample).some((char) => fold(char) !== char);
  if (isTraditional(text)) return isTraditional(evidence) || han(evidence).length < TRADITIONAL_SAMPLE;
  return !han(evidence).some(
    (char) => fold(char) !== char && text.includes(fold(char)) && !evidence.includes(fold(char)),
  );
}

/** Why a model's wording does not follow from the text that it cites. It may take the language of the `voice` in that text. */
export function groundFaultOf(
  { gist, text }: Pick<Wording, "gist" | "text">,
  evidence: string,
  voice: string = evidence,
): string | undefined {
  if (!isInScriptOf(text, voice) && !isInScriptOf(text, evidence)) return "not in the source's language";
  const numbers = `${gist} ${text}`.normalize("NFKC").match(/\d+/g) ?? [];
  const known = new Set(evidence.normalize("NFKC").match(/\d+/g));
  const said = stemsOf(evidence);
  const follows = (wording: string, from: Set<string>): boolean => {
    const stems = [...stemsOf(wording)];
    return stems.filter((stem) => from.has(stem)).length >= stems.length * LEAST_SHARED_WORDS;
  };
  const isGrounded =
    numbers.every((number) => known.has(number)) &&
    follows(text, said) &&
    follows(gist, stemsOf(`${text} ${evidence}`));
  return isGrounded ? undefined : "not in its source";
}

export function isQuoteOf(quote: string, source: string): boolean {
  const [words, whole] = [quote, source].map((text) => plain(text).replace(/[^\p{L}\p{N}]/gu, "")) as [string, string];
  return words !== "" && (widthOf(words) >= 2 ? whole.includes(words) : whole.startsWith(words));
}

/** `project` may be the subject without being named, since "we" stands for it. */
export function claimFaultOf(claim: StatedFact, evidence: string, project: string | null): string | undefined {
  const { subject, predicate, object, replaces } = claim;
  const parts = [subject, predicate, object];
  if (parts.some((part) => !part || part.length > LONGEST_NAME || inert(oneLine(part)) !== part)) return "bad format";
  const fault = faultOfLine(`${subject} ${object}`);
  if (fault || !standsAlone(subject) || !standsAlone(object)) return fault ?? "does not stand alone";
  const names = [...(subject === project ? [] : [subject]), object, ...(replaces ? [replaces] : [])];
  return names.every((name) => mentions(evidence, name)) ? undefined : "not in its source";
}
