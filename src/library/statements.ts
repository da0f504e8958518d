import { oneLine } from "../text/inert.ts";
import * as cues from "./cues.ts";
import type { Tier } from "./entry.ts";
import { widthOf } from "./format.ts";

/** A sentence that rules alone can tell is worth keeping. */
export interface Statement {
  tier: Tier;
  tag: string;
  /** In the speaker's own words. */
  text: string;
  /** About the person, and so true in any project. */
  personal: boolean;
}

const KINDS: [cue: RegExp, tier: Tier, tag: string][] = [
  [cues.IDENTITY, "user", "identity"],
  [cues.EQUIPMENT, "user", "hardware"],
  [cues.PREFERENCE, "user", "preference"],
  [cues.HABIT, "user", "habit"],
  [cues.DECISION, "memory", "decision"],
  [cues.LESSON, "memory", "lesson"],
  [cues.STANDING, "agent", "habit"],
  [cues.REMEMBER, "memory", "env"],
  [cues.CORRECTION, "memory", "lesson"],
];

const PASTED = /(```|~~~)[\s\S]*?(?:\1|(?![\s\S]))|<([a-z][\w-]*)(?:\s[^<>]{0,200})?>[\s\S]*?<\/\2>|^[ \t]*>.*$/gim;
const QUOTED = /"[^"]*"|“[^”]*”|「[^」]*」|『[^』]*』|`[^`]*`/g;
const SENTENCE_END = /(?<=[。！？])(?![」』”])|(?<=[.!?])\s+(?=[^a-z])|\n+/;
// A request is often run on to the statement before it, and a preference to its reason.
const RUN_ON =
  /, (?:(?:so|and|but) )?(?=(?:can|could|would) you |how (?:can|do|should) |what(?:'s| is| are| should) |I prefer )/;
const LEAD_IN =
  /^(?:(?:please )?(?:remember|keep in mind)(?: that| this)?[\s:,]+|[請请]?(?:[幫帮]我)?[記记](?:住|一下)(?:[這这][個个件]事?)?[\s:：,，]+)/i;
// Beyond this a message is mostly pasted material, and only its ends are the speaker's.
const LONGEST_TYPED = 4_000;
const LONGEST_READ = 30_000;
const LONGEST_SENTENCE = 600;
const LEAST_SUBSTANCE = 5;
const LEAST_CORRECTION = 8;

/** A message without the code, quotations and tagged blocks that were pasted into it. */
export function ownWords(message: string): string {
  const ends = LONGEST_TYPED / 2;
  const whole = message.slice(0, LONGEST_READ).replace(PASTED, "\n");
  if (whole.length <= LONGEST_TYPED) return whole;
  const [opening, closing] = [whole.slice(0, ends), whole.slice(-ends)].map((end) => end.split(SENTENCE_END));
  return [...opening!.slice(0, -1), ...(message.length > LONGEST_READ ? [] : closing!.slice(1))].join("\n");
}

export function sentencesOf(text: string): string[] {
  return text
    .split(SENTENCE_END)
    .map((sentence) => oneLine(sentence).replace(/^(?:[-*•]|\d+[.)]) /, ""))
    .filter(Boolean);
}

function unquoted(sentence: string): string {
  return cues.plain(sentence.replace(QUOTED, "“”"));
}

/** What the speaker says for themself, a sentence a line, up to where someone else's words begin. */
export function spokenWords(message: string): string {
  const sentences = sentencesOf(ownWords(message)).flatMap((sentence) =>
    /^(?:if|maybe|suppose)\b/i.test(sentence) ? sentence : sentence.split(RUN_ON),
  );
  const reported = sentences.findIndex((sentence) => cues.REPORTED.test(unquoted(sentence)));
  return sentences.slice(0, reported < 0 ? undefined : reported).join("\n");
}

/** The sentences that the speaker asserts as settled. */
export function assertionsOf(message: string): string[] {
  return spokenWords(message)
    .split("\n")
    .filter(({ length }) => length > 0 && length <= LONGEST_SENTENCE)
    .filter((sentence) => !cues.QUESTION.test(sentence) && !cues.TENTATIVE.test(unquoted(sentence)));
}

/** The pre-filter: false when a message is not worth a model's call. */
export function hasSignal(message: string, isUser = true): boolean {
  const words = cues.plain(ownWords(message));
  if (!isUser) return cues.LESSON.test(words);
  return cues.HINT.test(words) || KINDS.some(([cue]) => cue.test(words));
}

export function isPersonal(tier: Tier, text: string): boolean {
  const words = cues.plain(text);
  return !cues.LOCAL.test(words) && (tier === "user" || (tier === "agent" && cues.MANNER.test(words)));
}

/** The rule path: explicit requests to remember, preferences, decisions, lessons and corrections. */
export function statementsIn(message: string): Statement[] {
  const statements: Statement[] = [];
  let announced: (typeof KINDS)[number] | undefined;
  for (const sentence of assertionsOf(message)) {
    const words = unquoted(sentence);
    const kind = KINDS.find(([cue]) => cue.test(words)) ?? announced;
    announced = undefined;
    if (!kind) continue;
    const [cue, tier, tag] = kind;
    const isPreface = cue === cues.REMEMBER || cue === cues.CORRECTION;
    const substance = isPreface ? cues.plain(sentence).replace(cue, "") : sentence;
    if (widthOf(substance.replace(/\p{P}/gu, "")) < (cue === cues.CORRECTION ? LEAST_CORRECTION : LEAST_SUBSTANCE)) {
      if (isPreface) announced = kind;
      continue;
    }
    const text = sentence.replace(LEAD_IN, "");
    const isBoundary = tier === "agent" && cues.PROHIBITION.test(words);
    statements.push({ tier, tag: isBoundary ? "boundary" : tag, text, personal: isPersonal(tier, text) });
  }
  return statements;
}
