import { termsOf } from "../../base/text/analyser.ts";
import { GENERAL_TOPIC } from "../../base/text/classify.ts";
import { cue, plain } from "../../base/text/cues.ts";
import { stemOf } from "../../base/text/english.ts";
import { fillerMask, isFillerWord } from "../../base/text/fillers.ts";
import { fold } from "../../base/text/fold.ts";
import { shorten, WIDEST } from "./format.ts";

// They say what kind of statement a sentence is, and nothing of its subject.
const FRAME = new Set(
  `always never ever now use using used decided decide agreed chose going switched moved migrated prefer like love hate
  rather instead longer not no don't do please remember keep mind forget usually team every all just actually ok okay
  we're we've we'll i'm i'd let's it's turns out root cause forward make sure name next time stop avoid want new really something
  以後 今後 之後 一律 決定 最終 已經 比較 喜歡 不要 不用 不再 不是 使用 採用 改用 改成 換成 記住 每次 都要 永遠 千萬 現在 開始
  所有 原因 根本 原來 習慣 平時 一般 希望 必須 務必 咱們 我的 的是 これから 앞으로 항상`
    .split(/\s+/)
    .map(fold),
);
/** It tells a cause, and so names things without choosing them. */
export const LESSON = cue(
  "root cause (?:was|is|:)|(?:^|(?<=[,;:] ))(?:(?:it )?turns out|it turned out(?= that| to be| the))|lessons? learn(?:ed|t)|the (?:lesson|gotcha|catch|pitfall|trick|fix|culprit|workaround)(?: [a-z]+){0,5} (?:is|was)|" +
    "(?:was|were) caused by|(?:happened|failed|broke|crashed) because",
  "(?:根本原因|根因|原因|教訓)(?:就?是|在於|:)|原來是|問題出在|踩過的坑|踩坑|有個坑|解[決法](?:方法|辦法)?是",
  "原因は.+(?:だった|でした|です)|教訓|ハマりどころ|落とし穴",
  "원인은|교훈|알고 보니|함정은",
);

const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

/** The words that carry a sentence's subject, as written. */
export function contentWords(text: string): string[] {
  return [...segmenter.segment(text)]
    .filter(({ isWordLike, segment }) => isWordLike && (segment.length > 1 || /\d/.test(segment)))
    .map(({ segment }) => segment)
    .filter((word) => !FRAME.has(plain(word)) && !termsOf(word).every(isFillerWord) && fillerMask(word).includes(0));
}

export function stemsOf(text: string): Set<string> {
  return new Set(contentWords(text).map((word) => (/^[a-z]/i.test(word) ? stemOf(plain(word)) : plain(word))));
}

/** A heading taken from the text itself, and so in its language: a name if it holds one, else its longest word. */
export function topicOf(text: string): string {
  const words = contentWords(text).filter((word) => !/^\d/.test(word));
  const name = words.find((word) => /^[A-Z]/.test(word) && !text.startsWith(word));
  const longest = words.reduce((best, word) => (word.length > best.length ? word : best), "");
  return shorten(name ?? (longest || GENERAL_TOPIC), WIDEST.topic);
}

/** Finds a name in folded text: as a whole word, in scripts that have spaces. */
export function wordPattern(name: string): RegExp {
  const literal = plain(name).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(?<![a-z0-9](?=[a-z0-9]))${literal}(?!(?<=[a-z0-9])[a-z0-9])`, "g");
}

export function mentions(text: string, name: string): boolean {
  return wordPattern(name).test(plain(text));
}

/** `api` for `github.com/north/api`. */
export function shortName(project: string): string {
  return project.split(/[/\\]/).findLast(Boolean) ?? project;
}
