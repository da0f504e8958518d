import { cue, plain } from "../../base/text/cues.ts";
import type { Proposal } from "../../knowledge/library/admit.ts";
import { claimIn, SINGLE_VALUED } from "../../knowledge/library/claims.ts";
import { familyOf } from "../../knowledge/library/competing-choices.ts";
import type { Tier } from "../../knowledge/library/entry.ts";
import { WIDEST, widthOf } from "../../knowledge/library/format.ts";
import { isSwitch } from "../../knowledge/library/reversals.ts";
import { LESSON, stemsOf } from "../../knowledge/library/words.ts";
import { acceptedBy, isAnswer } from "./answers.ts";
import { ASKS, CODIFIES, CUES, EVERYWHERE } from "./cues.ts";
import {
  chanceOf,
  type Exchange,
  type Features,
  featuresOf,
  namesATool,
  settingOf,
  type WordClass,
} from "./features.ts";
import { ownWords, spokenWords, unquoted } from "./speech.ts";
import { WEIGHTS } from "./weights.ts";

/** The chance from which a sentence goes into wake-up, from which it is held for review, and from which a model reads it. */
export const SURE = 0.75;
export const HELD = 0.15;
const WORTH_A_CALL = 0.05;
/** The chance from which it goes into wake-up if a model is sure of it. */
export const SECONDED = 0.25;

export interface Candidate {
  /** In the speaker's own words. */
  text: string;
  features: Features;
}

/** A sentence that may be worth keeping. */
export interface Statement {
  tier: Tier;
  tag: string;
  /** In the speaker's own words, or those of the proposal that they accepted. */
  text: string;
  /** They said that it holds in every project. */
  isGeneral: boolean;
  /** Otherwise it may hold only for the task at hand. */
  isSure: boolean;
  /** It is a plain wish, which is sure once it is said in another conversation. */
  wantsRepeating: boolean;
  switches?: Proposal["switches"];
  strength: number;
}

/** The first class that a sentence has says where it is filed. */
const FILING: [keyof Features, Tier, tag: string][] = [
  ["self", "user", "identity"],
  ["manner", "agent", "preference"],
  ["prefers", "user", "preference"],
  ["habit", "user", "habit"],
  ["decided", "memory", "decision"],
  ["cause", "memory", "lesson"],
  ["lays_down", "agent", "habit"],
  ["every", "agent", "habit"],
  ["uses", "memory", "decision"],
  ["picks", "memory", "tool"],
  ["forbids", "agent", "habit"],
  ["dictated", "memory", "env"],
  ["process", "memory", "flow"],
  ["base", "memory", "decision"],
];

/** A clause with one of these is part of the rule, whatever else it does. */
const BINDING: WordClass[] = [
  "always",
  "henceforth",
  "ought",
  "forbids",
  "prefers",
  "decided",
  "contrasts",
  "manner",
  "self",
  "norm",
];

const ASSENT =
  /^(?:(?:and|also|so|but|oh|ok|okay|yes|yeah|btw|plus|hmm|well|mention(?: also)? that)\b[,: ]+|(?:同[时時]|另外|[还還]有[,，]|(?:[请請]你?|需要)注意(?:一下|的是)?[,，:：]?|好的?[,，]|はい、)\s*)+/i;
/** "Remember that" or "add a rule that says": the rule itself follows. */
const DICTATION = new RegExp(
  [
    String.raw`^(?:please )?(?:remember|(?:keep|bear|have) in mind|note(?= that|:)|fyi)(?: that| this)?(?:[\s:,]+|\.$)(?!(?:me|when|how|what)\b)(?:to )?`,
    String.raw`^.{0,40}?\b(?:rules?|\w+\.md|instructions|guidelines) (?:(?:that|which|to) )?(?:say|state|specif(?:y|ie)|mention|note)(?:s|ing)? (?:that |to )?`,
    String.raw`^[请請]?(?:[幫帮]我)?[記记](?:住|一下)(?:[這这][個个件]事?)?[\s:：,，。]*`,
  ].join("|"),
  "i",
);
const CLAUSE_END =
  /(?<=[，；]|[,;](?= |\P{ASCII})|\P{ASCII}[,;.](?![a-z]))|(?= but )|(?<=\p{sc=Hira} )(?=\p{sc=Hira}|\p{sc=Han})/u;
/** A clause that goes on to the next step. */
const THEN = cue("^(?:and )?(?:then|now)", "^(?:然後|同時|接下來)");
/** A clause that says only when the next one holds. */
const SETS_THE_SCENE = cue(
  "^(?:if|when\\w*|before|after|from now on|going forward|in (?:the )?future|(?:next|each|every) time|as a rule|for future)",
  "^(?:如果|以後|今後|下次)|[時前後],$",
);
const ADOPTION = cue(
  "^(?:use|using|adopt|switch|migrate|move|replace|standardi[sz]e)",
  "改用|換成|採用|遷移到|^使?用",
  "に切り替え|を採用",
  "전환",
);
const NAMED_CHOICE = /(?:\b(?:[Uu]se|[Aa]dopt|to) |用 ?)[A-Z][a-z]+\b/;
/** An option that is a name, perhaps with a gloss. */
const LEADING_NAME = /^`?[\w@./-]+`?(?:$|\s*[:：(（,，]| [—–-] | with )/;
/** In the units of `widthOf`. */
const LONGEST_CLAUSE_OF_ITS_OWN = 30;
const LONGEST_ORDER = 15;
/** Of the feature `long`. What comes again in a longer message, or in the brief of one conversation after another, is more likely a template than a wish. */
const LONGEST_REMARK = 0.1;
const MOST_OF_A_MESSAGE = 4;

/** People run a rule on to an order or a question. This is the stretch of clauses around the rule that are neither. */
function pointOf(sentence: string): string {
  const clauses = sentence.split(CLAUSE_END);
  const words = clauses.map((clause) => unquoted(clause).trim());
  const binds = words.map((clause) => BINDING.some((name) => CUES[name].test(clause)));
  const at = binds.indexOf(true);
  const isApart = (index: number): boolean =>
    !binds[index] &&
    !SETS_THE_SCENE.test(words[index - 1] ?? "") &&
    [CUES.errand, ASKS, THEN].some((pattern) => pattern.test(words[index]!));
  // A comma in Chinese does the work of a full stop, so what precedes it in a long sentence is another matter.
  const isRunOn =
    /\p{sc=Han}/u.test(sentence) && !/\p{sc=Hira}/u.test(sentence) && widthOf(sentence) > LONGEST_CLAUSE_OF_ITS_OWN;
  const from = words.findLastIndex(
    (clause, index) => index < at && (isApart(index) || (isRunOn && !CUES.condition.test(clause))),
  );
  const to = at < 0 ? -1 : words.findIndex((_, index) => index > at && isApart(index));
  return clauses
    .slice(from + 1, to < 0 ? undefined : to)
    .join("")
    .replace(/(?<!\/)\*\*(?!\/)/g, "")
    .trim()
    .replace(/^\((.*)\)$/, "$1")
    .replace(/^(?:add|create|make|write|update) (?:\S+ ){1,4}(?:to|and) (?=ensure|make sure)/i, "")
    .replace(/[,，;；\\]$/, "");
}

/** The sentences that the user typed, each with what speaks for and against keeping it. */
export function candidatesIn(exchange: Exchange): Candidate[] {
  const setting = settingOf(exchange, ownWords(exchange.text));
  const candidates: Candidate[] = [];
  let isAnnounced = false;
  for (const sentence of spokenWords(exchange.text).split("\n")) {
    const whole = sentence.replace(ASSENT, "");
    const point = pointOf(whole.replace(DICTATION, "")).replace(ASSENT, "");
    const text = point.replace(DICTATION, "");
    const isDictated: boolean = isAnnounced || DICTATION.test(whole) || text !== point;
    const isEmpty = stemsOf(text).size === 0;
    isAnnounced = isDictated && isEmpty;
    const isWhole = !/(?:[:：…]|\.\.\.)$/.test(text) && widthOf(text) <= WIDEST.text;
    if (isWhole && !isEmpty) candidates.push({ text, features: featuresOf(text, setting, isDictated) });
  }
  return candidates;
}

/** The pre-filter: false when a message is not worth a model's call. */
export function hasSignal(exchange: Exchange, isUser = true): boolean {
  const words = plain(ownWords(exchange.text));
  if (!isUser) return LESSON.test(words);
  return (
    widthOf(words) > LONGEST_ORDER ||
    candidatesIn(exchange).some(({ features }) => chanceOf(features, WEIGHTS) >= WORTH_A_CALL) ||
    (exchange.before !== undefined && isAnswer(exchange.text))
  );
}

function statementOf({ text, features }: Candidate, isGeneral: boolean, isAlone: boolean): Statement {
  const [, tier, tag] = FILING.find(([name]) => features[name] > 0)!;
  const isBoundary = tag === "habit" && tier === "agent" && features.forbids > 0;
  const strength = Math.round(100 * chanceOf(features, WEIGHTS)) / 100;
  // A sentence that asks for a rule to be written is not that rule.
  const isSettled = !features.asks && !features.tentative && !CODIFIES.test(plain(text));
  // A fact shares its entry's fate, so holding a plainly stated one would leave the fact that it corrects standing.
  const isFact = !features.qualified && SINGLE_VALUED.includes(claimIn(text, "we")?.predicate ?? "");
  const isSure = isSettled && (strength >= SURE || isFact);
  const isWish = Math.max(features.generic, features.forbids, features.explicit) > 0;
  const wantsRepeating =
    isSettled &&
    isWish &&
    !features.qualified &&
    !features.errand &&
    (isAlone || !features.opens) &&
    features.long <= LONGEST_REMARK;
  return { tier, tag: isBoundary ? "boundary" : tag, text, isGeneral, isSure, wantsRepeating, strength };
}

/** Most of what an agent offers is the next step of the task. Only a change of tool or a rule is a decision. */
function acceptedIn({ text: message, before }: Exchange): Statement[] {
  const { text, isChosen } = (before && acceptedBy(message, before)) || {};
  if (!text || widthOf(text) > WIDEST.text) return [];
  const words = unquoted(text);
  const isNamed = namesATool(` ${text.replace(/^(?:Use|Switch|Adopt|Move|Replace|Keep)\b/, "")}`);
  if (!isNamed || !(ADOPTION.test(words) || (isChosen && LEADING_NAME.test(text)))) return [];
  const isSure =
    widthOf(text) <= LONGEST_ORDER && (NAMED_CHOICE.test(text) || (plain(text).match(/[a-z_]+/g) ?? []).some(familyOf));
  const strength = isSure ? SURE : HELD;
  return [{ tier: "memory", tag: "decision", text, isGeneral: false, isSure, wantsRepeating: false, strength }];
}

/** What the user's message settles, by itself or as the answer to the turn before it. */
export function statementsIn(exchange: Exchange): Statement[] {
  const candidates = candidatesIn(exchange);
  const chances = candidates.map(({ features }) => chanceOf(features, WEIGHTS));
  const least = Math.max(HELD, chances.toSorted((a, b) => b - a)[MOST_OF_A_MESSAGE - 1] ?? 0);
  const stated = candidates.flatMap((candidate, at) => {
    // "Record this as a global rule" may follow the rule.
    const isGeneral = [candidate, candidates[at + 1]].some(
      (one, next) => one && EVERYWHERE.test(unquoted(one.text)) && (!next || one.features.dangles > 0),
    );
    const { asks, lays_down, dictated, tentative, particular, document } = candidate.features;
    if (asks && !lays_down && !dictated) return [];
    const isLikely = chances[at]! >= Math.min(SURE, least);
    const switches = !tentative && !particular && !document && isSwitch(candidate.text);
    if (!isLikely && !switches) return [];
    const statement = statementOf(candidate, isGeneral, candidates.length === 1);
    return switches ? { ...statement, switches: isLikely ? ("besides" as const) : ("only" as const) } : statement;
  });
  const accepted = stated.some(({ isSure }) => isSure) ? [] : acceptedIn(exchange);
  return accepted.length > 0 ? accepted : stated;
}
